#pragma once

#include <optional>
#include <string_view>

#include "ocelot/executive/service.h"

/// The families of services. Each finder answers for its own instructions and for no others;
/// find_service.cpp lists them.
namespace ocelot::executive {

/// The function of a service that has no effect here.
void doNothing(const Invocation& invocation, uint64_t detail);

/// `ld`, `ldu` and `st`.
std::optional<Service> findLoadStoreService(const ir::Instruction& instruction);
/// `atom` and `red`.
std::optional<Service> findAtomicService(const ir::Instruction& instruction);
/// `cvta`, `isspacep`, `mapa` and `getctarank`.
std::optional<Service> findAddressService(const ir::Instruction& instruction);
/// `mov` and `cvt` from a special register.
std::optional<Service> findSpecialRegisterService(const ir::Instruction& instruction);
/// `alloca`, `stacksave` and `stackrestore`.
std::optional<Service> findStackService(const ir::Instruction& instruction);
/// Fences, `nanosleep`, `brkpt` and hints.
std::optional<Service> findControlService(const ir::Instruction& instruction);
std::optional<Service> findMbarrierService(const ir::Instruction& instruction);
/// `cp.async` and its bulk forms, `st.async` and `red.async`.
std::optional<Service> findAsyncCopyService(const ir::Instruction& instruction);

/// `ldmatrix`, `stmatrix`, `wmma.load` and `wmma.store`.
std::optional<Service> findMatrixService(const ir::Instruction& instruction);
/// `tex` and `tld4`.
std::optional<Service> findTextureService(const ir::Instruction& instruction);
/// `suld`, `sust` and `sured`.
std::optional<Service> findSurfaceService(const ir::Instruction& instruction);
/// `txq` and `suq`.
std::optional<Service> findTextureQueryService(const ir::Instruction& instruction);
/// Calls to functions without a body, by the callee's name: `vprintf`, `malloc` and their like.
std::optional<Service> findSystemCallService(std::string_view name);
/// The same for the CUDA runtime functions of dynamic parallelism.
std::optional<Service> findDeviceRuntimeService(std::string_view name);

}  // namespace ocelot::executive
