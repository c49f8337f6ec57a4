# The headers that users get. They need nothing but each other and the standard library, apart from
# classic_launch.h, which needs CUDA's.
file(GLOB OCELOT_PUBLIC_HEADERS CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/ocelot/analysis/*.h)

macro(ocelot_public_headers folder)
  foreach(name ${ARGN})
    list(APPEND OCELOT_PUBLIC_HEADERS ${folder}/${name}.h)
  endforeach()
endmacro()

ocelot_public_headers(hydrazine bit_set error)
ocelot_public_headers(ocelot/ir
  builder instruction mnemonic module printer special type verifier walk)
ocelot_public_headers(ocelot/parser errors fat_binary parser)
ocelot_public_headers(ocelot/transforms block_editor catalogue emitter evaluator link pass user_pass)
ocelot_public_headers(ocelot/trace events kernel_code symbols trace_generator)
ocelot_public_headers(ocelot/executive external_functions host_type)
ocelot_public_headers(ocelot/runtime load_passes)
ocelot_public_headers(ocelot/api classic_launch compiler error external_functions launch ocelot)
