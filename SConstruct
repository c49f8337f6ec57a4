# A front door to the CMake build, which is the only description of it.
#
#   scons                        install what is missing, and build into build/
#   scons test                   and run the tests
#   scons install [prefix=DIR]   and install under DIR (/usr/local)
import os

env = Environment(tools=[], ENV=os.environ, PREFIX=ARGUMENTS.get("prefix", "/usr/local"))

product = env.Alias("product", [], "scripts/build")
test = env.Alias("test", [], "scripts/test")
install = env.Alias("install", product, 'cmake --install build --prefix "$PREFIX"')

AlwaysBuild(product, test, install)
Default(product)
