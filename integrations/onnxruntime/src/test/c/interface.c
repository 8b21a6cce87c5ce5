// Compiles only if all that interface.h states agrees with onnxruntime's own headers.
#include "../../main/c/interface.h"

#include "onnxruntime_c_api.h"

#define SAME(ours, theirs) _Static_assert((size_t)(ours) == (size_t)(theirs), #theirs " differs");

#define FUNCTION(position, result, name, ...)                                               \
  SAME(position * sizeof(void *), offsetof(Theirs, name))                                   \
  SAME(offsetof(Ours, name), offsetof(Theirs, name))                                        \
  _Static_assert(                                                                           \
      __builtin_types_compatible_p(typeof(((Ours *)0)->name), typeof(((Theirs *)0)->name)), \
      "the signature of " #name " differs");

#define CALLED(functions, ours, theirs) \
  void check_##ours(void) {             \
    typedef ours Ours;                  \
    typedef theirs Theirs;              \
    functions(FUNCTION)                 \
  }

// onnxruntime may read any slot of a table that the shim fills, so its size counts too.
#define FILLED(functions, ours, theirs, version_field)           \
  CALLED(functions, ours, theirs)                                \
  SAME(sizeof(ours), sizeof(theirs))                             \
  SAME(offsetof(ours, version), offsetof(theirs, version_field)) \
  SAME(sizeof(((ours *)0)->version), sizeof(((theirs *)0)->version_field))

CALLED(API_BASE, ApiBase, OrtApiBase)
CALLED(API, Api, OrtApi)
CALLED(EP_API, EpApi, OrtEpApi)
FILLED(FACTORY, Factory, OrtEpFactory, ort_version_supported)
FILLED(EP, Ep, OrtEp, ort_version_supported)
FILLED(COMPUTE_INFO, ComputeInfo, OrtNodeComputeInfo, ort_version_supported)
FILLED(CUSTOM_OP, CustomOp, OrtCustomOp, version)

SAME(sizeof(FusionOptions), sizeof(OrtNodeFusionOptions))
SAME(offsetof(FusionOptions, version), offsetof(OrtNodeFusionOptions, ort_version_supported))
SAME(offsetof(FusionOptions, drops_constants),
     offsetof(OrtNodeFusionOptions, drop_constant_initializers))

SAME(INTERFACE_VERSION, ORT_API_VERSION)
SAME(ERROR_IN_PROVIDER, ORT_EP_FAIL)
SAME(DEVICE_CPU, OrtHardwareDeviceType_CPU)
SAME(MEMORY_DEFAULT, OrtMemTypeDefault)
SAME(ALLOCATOR_DEVICE, OrtDeviceAllocator)
SAME(ELEMENT_FLOAT, ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT)
SAME(PARAMETER_OPTIONAL, INPUT_OUTPUT_OPTIONAL)

// The kinds of attribute, as the Java class HostAttributes numbers them.
SAME(1, ORT_OP_ATTR_INT)
SAME(2, ORT_OP_ATTR_INTS)
SAME(3, ORT_OP_ATTR_FLOAT)
SAME(4, ORT_OP_ATTR_FLOATS)
SAME(5, ORT_OP_ATTR_STRING)
SAME(6, ORT_OP_ATTR_STRINGS)
SAME(7, ORT_OP_ATTR_GRAPH)
SAME(8, ORT_OP_ATTR_TENSOR)
