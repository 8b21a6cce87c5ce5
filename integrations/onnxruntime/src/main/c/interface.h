// The part of onnxruntime's C interface that the shim uses, so that no headers need be installed.
// The interface is tables of function pointers, which only ever grow at the end. The file
// src/test/c/interface.c holds every position, signature, size and number here against the headers.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
  INTERFACE_VERSION = 24,
  ERROR_IN_PROVIDER = 11,
  DEVICE_CPU = 0,
  MEMORY_DEFAULT = 0,
  ALLOCATOR_DEVICE = 0,
  ELEMENT_FLOAT = 1,
  PARAMETER_OPTIONAL = 1,
};

typedef struct OrtApi OrtApi;
typedef struct OrtCustomOp OrtCustomOp;
typedef struct OrtCustomOpDomain OrtCustomOpDomain;
typedef struct OrtDataTransferImpl OrtDataTransferImpl;
typedef struct OrtEp OrtEp;
typedef struct OrtEpApi OrtEpApi;
typedef struct OrtEpDevice OrtEpDevice;
typedef struct OrtEpFactory OrtEpFactory;
typedef struct OrtEpGraphSupportInfo OrtEpGraphSupportInfo;
typedef struct OrtGraph OrtGraph;
typedef struct OrtHardwareDevice OrtHardwareDevice;
typedef struct OrtKernelContext OrtKernelContext;
typedef struct OrtKernelInfo OrtKernelInfo;
typedef struct OrtKeyValuePairs OrtKeyValuePairs;
typedef struct OrtLogger OrtLogger;
typedef struct OrtMemoryInfo OrtMemoryInfo;
typedef struct OrtNode OrtNode;
typedef struct OrtNodeComputeContext OrtNodeComputeContext;
typedef struct OrtNodeComputeInfo OrtNodeComputeInfo;
typedef struct OrtNodeFusionOptions OrtNodeFusionOptions;
typedef struct OrtOpAttr OrtOpAttr;
typedef struct OrtRunOptions OrtRunOptions;
typedef struct OrtSessionOptions OrtSessionOptions;
typedef struct OrtStatus OrtStatus;
typedef struct OrtTypeInfo OrtTypeInfo;
typedef struct OrtValue OrtValue;
typedef struct OrtValueInfo OrtValueInfo;
typedef struct OrtTensorTypeAndShapeInfo OrtShape;

// Each line below is F(position, result, name, parameters...). An enum is written as its integer.

// onnxruntime's tables, which the shim calls.

#define API_BASE(F) F(0, const OrtApi *, GetApi, uint32_t)

#define API(F)                                                                                     \
  F(0, OrtStatus *, CreateStatus, unsigned, const char *)                                          \
  F(2, const char *, GetErrorMessage, const OrtStatus *)                                           \
  F(10, OrtStatus *, CreateSessionOptions, OrtSessionOptions **)                                   \
  F(12, OrtStatus *, CloneSessionOptions, const OrtSessionOptions *, OrtSessionOptions **)         \
  F(24, OrtStatus *, SetIntraOpNumThreads, OrtSessionOptions *, int)                               \
  F(26, OrtStatus *, CreateCustomOpDomain, const char *, OrtCustomOpDomain **)                     \
  F(27, OrtStatus *, CustomOpDomain_Add, OrtCustomOpDomain *, const OrtCustomOp *)                 \
  F(39, OrtStatus *, CreateRunOptions, OrtRunOptions **)                                           \
  F(46, OrtStatus *, RunOptionsSetTerminate, OrtRunOptions *)                                      \
  F(47, OrtStatus *, RunOptionsUnsetTerminate, OrtRunOptions *)                                    \
  F(49, OrtStatus *, CreateTensorWithDataAsOrtValue, const OrtMemoryInfo *, void *, size_t,        \
    const int64_t *, size_t, unsigned, OrtValue **)                                                \
  F(55, OrtStatus *, CastTypeInfoToTensorInfo, const OrtTypeInfo *, const OrtShape **)             \
  F(60, OrtStatus *, GetTensorElementType, const OrtShape *, unsigned *)                           \
  F(61, OrtStatus *, GetDimensionsCount, const OrtShape *, size_t *)                               \
  F(62, OrtStatus *, GetDimensions, const OrtShape *, int64_t *, size_t)                           \
  F(63, OrtStatus *, GetSymbolicDimensions, const OrtShape *, const char **, size_t)               \
  F(69, OrtStatus *, CreateCpuMemoryInfo, int, int, OrtMemoryInfo **)                              \
  F(90, OrtStatus *, KernelContext_GetInput, const OrtKernelContext *, size_t, const OrtValue **)  \
  F(91, OrtStatus *, KernelContext_GetOutput, OrtKernelContext *, size_t, const int64_t *, size_t, \
    OrtValue **)                                                                                   \
  F(93, void, ReleaseStatus, OrtStatus *)                                                          \
  F(94, void, ReleaseMemoryInfo, OrtMemoryInfo *)                                                  \
  F(96, void, ReleaseValue, OrtValue *)                                                            \
  F(97, void, ReleaseRunOptions, OrtRunOptions *)                                                  \
  F(100, void, ReleaseSessionOptions, OrtSessionOptions *)                                         \
  F(150, OrtStatus *, AddInitializer, OrtSessionOptions *, const char *, const OrtValue *)         \
  F(238, OrtStatus *, GetSessionConfigEntry, const OrtSessionOptions *, const char *, char *,      \
    size_t *)                                                                                      \
  F(272, OrtStatus *, ReadOpAttr, const OrtOpAttr *, unsigned, void *, size_t, size_t *)           \
  F(289, OrtStatus *, GetValueInfoName, const OrtValueInfo *, const char **)                       \
  F(290, OrtStatus *, GetValueInfoTypeInfo, const OrtValueInfo *, const OrtTypeInfo **)            \
  F(307, unsigned, HardwareDevice_Type, const OrtHardwareDevice *)                                 \
  F(317, const OrtEpApi *, GetEpApi, void)                                                         \
  F(326, OrtStatus *, ValueInfo_GetInitializerValue, const OrtValueInfo *, const OrtValue **)      \
  F(329, OrtStatus *, ValueInfo_IsOptionalGraphInput, const OrtValueInfo *, bool *)                \
  F(331, OrtStatus *, ValueInfo_IsConstantInitializer, const OrtValueInfo *, bool *)               \
  F(336, OrtStatus *, Graph_GetNumOperatorSets, const OrtGraph *, size_t *)                        \
  F(337, OrtStatus *, Graph_GetOperatorSets, const OrtGraph *, const char **, int64_t *, size_t)   \
  F(338, OrtStatus *, Graph_GetNumInputs, const OrtGraph *, size_t *)                              \
  F(339, OrtStatus *, Graph_GetInputs, const OrtGraph *, const OrtValueInfo **, size_t)            \
  F(340, OrtStatus *, Graph_GetNumOutputs, const OrtGraph *, size_t *)                             \
  F(341, OrtStatus *, Graph_GetOutputs, const OrtGraph *, const OrtValueInfo **, size_t)           \
  F(342, OrtStatus *, Graph_GetNumInitializers, const OrtGraph *, size_t *)                        \
  F(343, OrtStatus *, Graph_GetInitializers, const OrtGraph *, const OrtValueInfo **, size_t)      \
  F(344, OrtStatus *, Graph_GetNumNodes, const OrtGraph *, size_t *)                               \
  F(345, OrtStatus *, Graph_GetNodes, const OrtGraph *, const OrtNode **, size_t)                  \
  F(346, OrtStatus *, Graph_GetParentNode, const OrtGraph *, const OrtNode **)                     \
  F(348, OrtStatus *, Node_GetId, const OrtNode *, size_t *)                                       \
  F(349, OrtStatus *, Node_GetName, const OrtNode *, const char **)                                \
  F(350, OrtStatus *, Node_GetOperatorType, const OrtNode *, const char **)                        \
  F(351, OrtStatus *, Node_GetDomain, const OrtNode *, const char **)                              \
  F(352, OrtStatus *, Node_GetSinceVersion, const OrtNode *, int *)                                \
  F(353, OrtStatus *, Node_GetNumInputs, const OrtNode *, size_t *)                                \
  F(354, OrtStatus *, Node_GetInputs, const OrtNode *, const OrtValueInfo **, size_t)              \
  F(355, OrtStatus *, Node_GetNumOutputs, const OrtNode *, size_t *)                               \
  F(356, OrtStatus *, Node_GetOutputs, const OrtNode *, const OrtValueInfo **, size_t)             \
  F(357, OrtStatus *, Node_GetNumImplicitInputs, const OrtNode *, size_t *)                        \
  F(358, OrtStatus *, Node_GetImplicitInputs, const OrtNode *, const OrtValueInfo **, size_t)      \
  F(359, OrtStatus *, Node_GetNumAttributes, const OrtNode *, size_t *)                            \
  F(360, OrtStatus *, Node_GetAttributes, const OrtNode *, const OrtOpAttr **, size_t)             \
  F(362, OrtStatus *, OpAttr_GetTensorAttributeAsOrtValue, const OrtOpAttr *, OrtValue **)         \
  F(363, OrtStatus *, OpAttr_GetType, const OrtOpAttr *, unsigned *)                               \
  F(364, OrtStatus *, OpAttr_GetName, const OrtOpAttr *, const char **)                            \
  F(365, OrtStatus *, Node_GetNumSubgraphs, const OrtNode *, size_t *)                             \
  F(366, OrtStatus *, Node_GetSubgraphs, const OrtNode *, const OrtGraph **, size_t,               \
    const char **)                                                                                 \
  F(368, OrtStatus *, Node_GetEpName, const OrtNode *, const char **)                              \
  F(378, OrtStatus *, GetTensorData, const OrtValue *, const void **)                              \
  F(390, bool, TensorTypeAndShape_HasShape, const OrtShape *)                                      \
  F(414, OrtStatus *, GetTensorElementTypeAndShapeDataReference, const OrtValue *, unsigned *,     \
    const int64_t **, size_t *)

#define EP_API(F)                                                               \
  F(0, OrtStatus *, CreateEpDevice, OrtEpFactory *, const OrtHardwareDevice *,  \
    const OrtKeyValuePairs *, const OrtKeyValuePairs *, OrtEpDevice **)         \
  F(2, OrtStatus *, EpGraphSupportInfo_AddNodesToFuse, OrtEpGraphSupportInfo *, \
    const OrtNode *const *, size_t, const OrtNodeFusionOptions *)

// The shim's tables, which onnxruntime calls. Each holds the interface's version at position 0.

#define FACTORY(F)                                                                                 \
  F(1, const char *, GetName, const OrtEpFactory *)                                                \
  F(2, const char *, GetVendor, const OrtEpFactory *)                                              \
  F(3, OrtStatus *, GetSupportedDevices, OrtEpFactory *, const OrtHardwareDevice *const *, size_t, \
    OrtEpDevice **, size_t, size_t *)                                                              \
  F(4, OrtStatus *, CreateEp, OrtEpFactory *, const OrtHardwareDevice *const *,                    \
    const OrtKeyValuePairs *const *, size_t, const OrtSessionOptions *, const OrtLogger *,         \
    OrtEp **)                                                                                      \
  F(5, void, ReleaseEp, OrtEpFactory *, OrtEp *)                                                   \
  F(6, uint32_t, GetVendorId, const OrtEpFactory *)                                                \
  F(7, const char *, GetVersion, const OrtEpFactory *)                                             \
  F(11, OrtStatus *, CreateDataTransfer, OrtEpFactory *, OrtDataTransferImpl **)                   \
  F(12, bool, IsStreamAware, const OrtEpFactory *)                                                 \
  F(16, OrtStatus *, GetNumCustomOpDomains, OrtEpFactory *, size_t *)                              \
  F(17, OrtStatus *, GetCustomOpDomains, OrtEpFactory *, OrtCustomOpDomain **, size_t)

#define EP(F)                                                                          \
  F(1, const char *, GetName, const OrtEp *)                                           \
  F(2, OrtStatus *, GetCapability, OrtEp *, const OrtGraph *, OrtEpGraphSupportInfo *) \
  F(3, OrtStatus *, Compile, OrtEp *, const OrtGraph **, const OrtNode **, size_t,     \
    OrtNodeComputeInfo **, OrtNode **)                                                 \
  F(4, void, ReleaseNodeComputeInfos, OrtEp *, OrtNodeComputeInfo **, size_t)          \
  F(8, OrtStatus *, OnRunStart, OrtEp *, const OrtRunOptions *)                        \
  F(9, OrtStatus *, OnRunEnd, OrtEp *, const OrtRunOptions *, bool)

#define COMPUTE_INFO(F)                                                                  \
  F(1, OrtStatus *, CreateState, OrtNodeComputeInfo *, OrtNodeComputeContext *, void **) \
  F(2, OrtStatus *, Compute, OrtNodeComputeInfo *, void *, OrtKernelContext *)           \
  F(3, void, ReleaseState, OrtNodeComputeInfo *, void *)

#define CUSTOM_OP(F)                                                                             \
  F(2, const char *, GetName, const OrtCustomOp *)                                               \
  F(3, const char *, GetExecutionProviderType, const OrtCustomOp *)                              \
  F(4, unsigned, GetInputType, const OrtCustomOp *, size_t)                                      \
  F(5, size_t, GetInputTypeCount, const OrtCustomOp *)                                           \
  F(6, unsigned, GetOutputType, const OrtCustomOp *, size_t)                                     \
  F(7, size_t, GetOutputTypeCount, const OrtCustomOp *)                                          \
  F(9, void, KernelDestroy, void *)                                                              \
  F(10, unsigned, GetInputCharacteristic, const OrtCustomOp *, size_t)                           \
  F(11, unsigned, GetOutputCharacteristic, const OrtCustomOp *, size_t)                          \
  F(12, int, GetInputMemoryType, const OrtCustomOp *, size_t)                                    \
  F(17, OrtStatus *, CreateKernelV2, const OrtCustomOp *, const OrtApi *, const OrtKernelInfo *, \
    void **)                                                                                     \
  F(20, int, GetStartVersion, const OrtCustomOp *)                                               \
  F(21, int, GetEndVersion, const OrtCustomOp *)

// A table is a union in which each function lies behind as many pointers as its position says.
#define SLOT(position, result, name, ...) \
  struct {                                \
    void *before_##name[position];        \
    result (*name)(__VA_ARGS__);          \
  };
#define TABLE(functions, size) \
  union {                      \
    void *slots[size];         \
    uint32_t version;          \
    functions(SLOT)            \
  }

typedef union {
  API_BASE(SLOT)
} ApiBase;
typedef union {
  API(SLOT)
} Api;
typedef union {
  EP_API(SLOT)
} EpApi;
typedef TABLE(FACTORY, 18) Factory;
typedef TABLE(EP, 15) Ep;
typedef TABLE(COMPUTE_INFO, 4) ComputeInfo;
typedef TABLE(CUSTOM_OP, 26) CustomOp;

typedef struct {
  uint32_t version;
  bool drops_constants;
} FusionOptions;
