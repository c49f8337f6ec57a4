// The compiled part of Boost.JSON, once for all who include <boost/json.hpp>.

#include <boost/json/src.hpp>
