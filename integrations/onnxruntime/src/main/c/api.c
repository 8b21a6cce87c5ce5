// Calls from Java to onnxruntime's C API. The class Shim documents them.
#include "binding.h"
#include "shim.h"

_Static_assert(sizeof(void *) == sizeof(jlong), "arrays of pointers are passed as arrays of longs");

// Getters of a number, a flag or a pointer: F(Java's name, function, type of the result).
#define SCALARS(F)                                                     \
  F(graphParent, Graph_GetParentNode, const OrtNode *)                 \
  F(nodeId, Node_GetId, size_t)                                        \
  F(nodeName, Node_GetName, const char *)                              \
  F(nodeDomain, Node_GetDomain, const char *)                          \
  F(nodeOperator, Node_GetOperatorType, const char *)                  \
  F(nodeProvider, Node_GetEpName, const char *)                        \
  F(nodeVersion, Node_GetSinceVersion, int)                            \
  F(attributeName, OpAttr_GetName, const char *)                       \
  F(attributeKind, OpAttr_GetType, unsigned)                           \
  F(attributeTensor, OpAttr_GetTensorAttributeAsOrtValue, OrtValue *)  \
  F(valueName, GetValueInfoName, const char *)                         \
  F(valueIsConstant, ValueInfo_IsConstantInitializer, bool)            \
  F(valueHasDefault, ValueInfo_IsOptionalGraphInput, bool)             \
  F(valueInitializer, ValueInfo_GetInitializerValue, const OrtValue *) \
  F(valueType, GetValueInfoTypeInfo, const OrtTypeInfo *)              \
  F(typeAsTensor, CastTypeInfoToTensorInfo, const OrtShape *)          \
  F(typeElement, GetTensorElementType, unsigned)

// Getters of lists: F(Java's name, function that counts, lists that it fills, call that does so).
#define LISTS(F)                                                                            \
  F(graphNodes, Graph_GetNumNodes, 1, Graph_GetNodes(owner, items, n))                      \
  F(graphInputs, Graph_GetNumInputs, 1, Graph_GetInputs(owner, items, n))                   \
  F(graphOutputs, Graph_GetNumOutputs, 1, Graph_GetOutputs(owner, items, n))                \
  F(graphInitializers, Graph_GetNumInitializers, 1, Graph_GetInitializers(owner, items, n)) \
  F(graphOpsets, Graph_GetNumOperatorSets, 2, Graph_GetOperatorSets(owner, items, more, n)) \
  F(nodeInputs, Node_GetNumInputs, 1, Node_GetInputs(owner, items, n))                      \
  F(nodeCaptures, Node_GetNumImplicitInputs, 1, Node_GetImplicitInputs(owner, items, n))    \
  F(nodeOutputs, Node_GetNumOutputs, 1, Node_GetOutputs(owner, items, n))                   \
  F(nodeAttributes, Node_GetNumAttributes, 1, Node_GetAttributes(owner, items, n))          \
  F(nodeSubgraphs, Node_GetNumSubgraphs, 2, Node_GetSubgraphs(owner, more, n, items))       \
  F(typeSizes, GetDimensionsCount, 1, GetDimensions(owner, items, n))                       \
  F(typeSymbols, GetDimensionsCount, 1, GetSymbolicDimensions(owner, items, n))

#define SCALAR(name, function, type)                                                \
  NATIVE(jlong, name, jlong owner) {                                                \
    type result = 0;                                                                \
    return failed(env, ort->function(POINTER(owner), &result)) ? 0 : (jlong)result; \
  }

#define LIST(name, count, lists, call)                                             \
  NATIVE(jlongArray, name, jlong handle) {                                         \
    void *owner = POINTER(handle);                                                 \
    size_t n;                                                                      \
    if (failed(env, ort->count(owner, &n))) return NULL;                           \
    void *items = calloc(lists * n + 1, sizeof(jlong));                            \
    UNUSED void *more = (jlong *)items + n;                                        \
    OrtStatus *status = !items ? out_of_memory() : n ? ort->call : NULL;           \
    jlongArray result = failed(env, status) ? NULL : longs(env, items, lists * n); \
    free(items);                                                                   \
    return result;                                                                 \
  }

static jlongArray longs(JNIEnv *env, const void *data, size_t count) {
  jlongArray array = (*env)->NewLongArray(env, (jsize)count);
  if (array && count) (*env)->SetLongArrayRegion(env, array, 0, (jsize)count, data);
  return array;
}

// Text crosses as bytes, because JNI's strings are not quite UTF-8.
static jbyteArray bytes(JNIEnv *env, const void *data, size_t size) {
  jbyteArray array = (*env)->NewByteArray(env, (jsize)size);
  if (array && size) (*env)->SetByteArrayRegion(env, array, 0, (jsize)size, data);
  return array;
}

SCALARS(SCALAR)
LISTS(LIST)

NATIVE(void, connect) { connect_to_java(env, self); }

NATIVE(jbyteArray, textBytes, jlong text) {
  return bytes(env, POINTER(text), text ? strlen(POINTER(text)) : 0);
}

NATIVE(jobject, memory, jlong address, jint size) {
  static char nothing;
  return (*env)->NewDirectByteBuffer(env, size ? POINTER(address) : &nothing, size);
}

NATIVE(jboolean, isSet, jlong flag) { return flag && *(const volatile bool *)POINTER(flag); }

NATIVE(void, createDomain, jstring name) {
  const char *text = (*env)->GetStringUTFChars(env, name, NULL);
  if (!text) return;
  failed(env, ort->CreateCustomOpDomain(text, &domain));
  (*env)->ReleaseStringUTFChars(env, name, text);
}

NATIVE(void, addPlaceholder, jstring name, jintArray inputs, jintArray outputs) {
  const char *text = (*env)->GetStringUTFChars(env, name, NULL);
  if (!text) return;
  failed(env, add_placeholder(env, text, inputs, outputs));
  (*env)->ReleaseStringUTFChars(env, name, text);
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

NATIVE(jint, sessionThreads, jlong options) { return session_threads(POINTER(options)); }

NATIVE(jboolean, sessionHasInitializer, jlong options, jlong name) {
  return has_initializer(POINTER(options), POINTER(name));
}

NATIVE(jboolean, typeHasShape, jlong type) {
  return ort->TensorTypeAndShape_HasShape(POINTER(type));
}

NATIVE(jbyteArray, attributeValue, jlong attribute, jint kind) {
  size_t size = 0;
  // With no room, the call fails but gives the size.
  ort->ReleaseStatus(ort->ReadOpAttr(POINTER(attribute), kind, NULL, 0, &size));
  void *data = malloc(size + 1);
  OrtStatus *status =
      data ? ort->ReadOpAttr(POINTER(attribute), kind, data, size, &size) : out_of_memory();
  jbyteArray result = failed(env, status) ? NULL : bytes(env, data, size);
  free(data);
  return result;
}

NATIVE(void, fuse, jlong support, jlongArray nodes) {
  const FusionOptions options = {.version = INTERFACE_VERSION, .drops_constants = false};
  size_t count = (*env)->GetArrayLength(env, nodes);
  jlong *handles = (*env)->GetLongArrayElements(env, nodes, NULL);
  if (!handles) return;
  failed(env, ep_api()->EpGraphSupportInfo_AddNodesToFuse(POINTER(support), (void *)handles, count,
                                                          (const void *)&options));
  (*env)->ReleaseLongArrayElements(env, nodes, handles, JNI_ABORT);
}

NATIVE(jlong, input, jlong context, jint index) {
  const OrtValue *tensor = NULL;
  failed(env, ort->KernelContext_GetInput(POINTER(context), index, &tensor));
  return HANDLE(tensor);
}

NATIVE(jlong, output, jlong context, jint index, jlongArray shape) {
  const jsize rank = (*env)->GetArrayLength(env, shape);
  int64_t sizes[rank + 1];
  (*env)->GetLongArrayRegion(env, shape, 0, rank, sizes);
  OrtValue *tensor = NULL;
  failed(env, ort->KernelContext_GetOutput(POINTER(context), index, sizes, rank, &tensor));
  return HANDLE(tensor);
}

NATIVE(jlong, inspect, jlong tensor, jlongArray into) {
  unsigned type;
  const int64_t *sizes;
  size_t rank;
  const void *data;
  if (failed(env, ort->GetTensorElementTypeAndShapeDataReference(POINTER(tensor), &type, &sizes,
                                                                 &rank)) ||
      failed(env, ort->GetTensorData(POINTER(tensor), &data))) {
    return 0;
  }
  jlong description[2 + rank];
  description[0] = type;
  description[1] = rank;
  for (size_t i = 0; i < rank; i++) description[2 + i] = sizes[i];
  (*env)->SetLongArrayRegion(env, into, 0, 2 + rank, description);
  return HANDLE(data);
}

NATIVE(void, release, jlong tensor) { ort->ReleaseValue(POINTER(tensor)); }

#define SCALAR_METHOD(name, ...) METHOD(name, "(J)J"),
#define LIST_METHOD(name, ...) METHOD(name, "(J)[J"),

BIND(SCALARS(SCALAR_METHOD) LISTS(LIST_METHOD) METHOD(connect, "()V"), METHOD(textBytes, "(J)[B"),
     METHOD(memory, "(JI)Ljava/nio/ByteBuffer;"), METHOD(isSet, "(J)Z"),
     METHOD(createDomain, "(Ljava/lang/String;)V"),
     METHOD(addPlaceholder, "(Ljava/lang/String;[I[I)V"),
     METHOD(sessionSetting, "(JLjava/lang/String;)[B"), METHOD(sessionThreads, "(J)I"),
     METHOD(sessionHasInitializer, "(JJ)Z"), METHOD(typeHasShape, "(J)Z"),
     METHOD(attributeValue, "(JI)[B"), METHOD(fuse, "(J[J)V"), METHOD(input, "(JI)J"),
     METHOD(output, "(JI[J)J"), METHOD(inspect, "(J[J)J"), METHOD(release, "(J)V"))
