/* Calls from Java to onnxruntime's C API. The class Shim documents them. */
#include "shim.h"

_Static_assert(sizeof(void *) == sizeof(jlong), "arrays of pointers are passed as arrays of longs");

OrtStatus *out_of_memory(void) { return ort->CreateStatus(ORT_EP_FAIL, "Rondo is out of memory"); }

/* Text crosses as bytes, because JNI's strings are not quite UTF-8. */
static jbyteArray bytes(JNIEnv *env, const void *data, size_t size) {
  jbyteArray array = (*env)->NewByteArray(env, (jsize)size);
  if (array && size) (*env)->SetByteArrayRegion(env, array, 0, (jsize)size, data);
  return array;
}

static jlongArray longs(JNIEnv *env, const void *data, size_t count) {
  jlongArray array = (*env)->NewLongArray(env, (jsize)count);
  if (array && count) (*env)->SetLongArrayRegion(env, array, 0, (jsize)count, data);
  return array;
}

bool failed(JNIEnv *env, OrtStatus *status) {
  if (!status) return false;
  jclass type = (*env)->FindClass(env, "ai/rondo/error/RondoException");
  if (type) (*env)->ThrowNew(env, type, ort->GetErrorMessage(status));
  ort->ReleaseStatus(status);
  return true;
}

/* A getter whose result, of the given C type, is a number, a flag or a pointer. */
#define SCALAR(java_type, name, function, type)                                         \
  NATIVE(java_type, name, jlong owner) {                                                \
    type result = 0;                                                                    \
    return failed(env, ort->function(POINTER(owner), &result)) ? 0 : (java_type)result; \
  }

#define TEXT(name, function)                                            \
  NATIVE(jbyteArray, name, jlong owner) {                               \
    const char *text = NULL;                                            \
    if (failed(env, ort->function(POINTER(owner), &text))) return NULL; \
    return bytes(env, text, text ? strlen(text) : 0);                   \
  }

#define LIST(name, count_function, function)                                                   \
  NATIVE(jlongArray, name, jlong owner) {                                                      \
    size_t count;                                                                              \
    if (failed(env, ort->count_function(POINTER(owner), &count))) return NULL;                 \
    void *items = calloc(count + 1, sizeof(void *));                                           \
    OrtStatus *status = items ? ort->function(POINTER(owner), items, count) : out_of_memory(); \
    jlongArray result = failed(env, status) ? NULL : longs(env, items, count);                 \
    free(items);                                                                               \
    return result;                                                                             \
  }

LIST(graphNodes, Graph_GetNumNodes, Graph_GetNodes)
LIST(nodeInputs, Node_GetNumInputs, Node_GetInputs)
LIST(nodeImplicitInputs, Node_GetNumImplicitInputs, Node_GetImplicitInputs)
LIST(nodeOutputs, Node_GetNumOutputs, Node_GetOutputs)
LIST(nodeAttributes, Node_GetNumAttributes, Node_GetAttributes)
TEXT(nodeName, Node_GetName)
TEXT(nodeDomain, Node_GetDomain)
TEXT(nodeOperator, Node_GetOperatorType)
TEXT(nodeProvider, Node_GetEpName)
TEXT(attributeName, OpAttr_GetName)
TEXT(valueName, GetValueInfoName)
SCALAR(jint, nodeVersion, Node_GetSinceVersion, int)
SCALAR(jint, attributeType, OpAttr_GetType, OrtOpAttrType)
SCALAR(jboolean, valueIsConstant, ValueInfo_IsConstantInitializer, bool)
SCALAR(jlong, valueInitializer, ValueInfo_GetInitializerValue, const OrtValue *)
SCALAR(jlong, valueType, GetValueInfoTypeInfo, const OrtTypeInfo *)
SCALAR(jlong, typeAsTensor, CastTypeInfoToTensorInfo, const OrtTensorTypeAndShapeInfo *)
SCALAR(jint, typeElement, GetTensorElementType, ONNXTensorElementDataType)

NATIVE(jbyteArray, attributeValue, jlong attribute, jint type) {
  size_t size = 0;
  /* With no room, the call fails but gives the size. */
  ort->ReleaseStatus(ort->ReadOpAttr(POINTER(attribute), type, NULL, 0, &size));
  void *data = malloc(size + 1);
  OrtStatus *status =
      data ? ort->ReadOpAttr(POINTER(attribute), type, data, size, &size) : out_of_memory();
  jbyteArray result = failed(env, status) ? NULL : bytes(env, data, size);
  free(data);
  return result;
}

NATIVE(jbyteArray, sessionSetting, jlong options, jstring key) {
  char value[64];
  size_t size = sizeof value;
  const char *name = (*env)->GetStringUTFChars(env, key, NULL);
  if (!name) return NULL;
  OrtStatus *status = ort->GetSessionConfigEntry(POINTER(options), name, value, &size);
  (*env)->ReleaseStringUTFChars(env, key, name);
  return failed(env, status) ? NULL : bytes(env, value, strlen(value));
}

NATIVE(void, fuse, jlong support, jlongArray nodes) {
  OrtNodeFusionOptions options = {.ort_version_supported = ORT_API_VERSION,
                                  .drop_constant_initializers = false};
  size_t count = (*env)->GetArrayLength(env, nodes);
  jlong *handles = (*env)->GetLongArrayElements(env, nodes, NULL);
  if (!handles) return;
  OrtStatus *status = ort->GetEpApi()->EpGraphSupportInfo_AddNodesToFuse(
      POINTER(support), (void *)handles, count, &options);
  (*env)->ReleaseLongArrayElements(env, nodes, handles, JNI_ABORT);
  failed(env, status);
}

NATIVE(jlong, input, jlong context, jint index) {
  const OrtValue *tensor = NULL;
  return failed(env, ort->KernelContext_GetInput(POINTER(context), index, &tensor))
             ? 0
             : HANDLE(tensor);
}

NATIVE(jlong, output, jlong context, jint index, jlongArray shape) {
  OrtValue *tensor = NULL;
  size_t rank = (*env)->GetArrayLength(env, shape);
  jlong *dims = (*env)->GetLongArrayElements(env, shape, NULL);
  if (!dims) return 0;
  OrtStatus *status =
      ort->KernelContext_GetOutput(POINTER(context), index, (void *)dims, rank, &tensor);
  (*env)->ReleaseLongArrayElements(env, shape, dims, JNI_ABORT);
  return failed(env, status) ? 0 : HANDLE(tensor);
}

static bool describe(JNIEnv *env, jlong tensor, ONNXTensorElementDataType *type,
                     const int64_t **dims, size_t *rank) {
  return !failed(env,
                 ort->GetTensorElementTypeAndShapeDataReference(POINTER(tensor), type, dims, rank));
}

NATIVE(jint, tensorType, jlong tensor) {
  ONNXTensorElementDataType type;
  const int64_t *dims;
  size_t rank;
  return describe(env, tensor, &type, &dims, &rank) ? (jint)type : 0;
}

NATIVE(jlongArray, tensorShape, jlong tensor) {
  ONNXTensorElementDataType type;
  const int64_t *dims;
  size_t rank;
  return describe(env, tensor, &type, &dims, &rank) ? longs(env, dims, rank) : NULL;
}

NATIVE(jobject, tensorBytes, jlong tensor) {
  static char nothing;
  const void *data;
  size_t size;
  if (failed(env, ort->GetTensorData(POINTER(tensor), &data)) ||
      failed(env, ort->GetTensorSizeInBytes(POINTER(tensor), &size))) {
    return NULL;
  }
  return (*env)->NewDirectByteBuffer(env, size ? (void *)data : &nothing, (jlong)size);
}
