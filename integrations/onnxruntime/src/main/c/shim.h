/* What the two halves of the shim share. Neither decides anything: that is left to Java. */
#ifndef RONDO_SHIM_H
#define RONDO_SHIM_H

#include <jni.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "onnxruntime_c_api.h"

#define PROVIDER_NAME "Rondo"

/* Java holds onnxruntime's pointers as longs. */
#define POINTER(handle) ((void *)(intptr_t)(handle))
#define HANDLE(pointer) ((jlong)(intptr_t)(pointer))

/* Marks a parameter that JNI or onnxruntime passes to a callback which has no use for it. */
#define UNUSED __attribute__((unused))

/* Declares a static native method of the class Shim. */
#define NATIVE(type, name, ...)                                     \
  JNIEXPORT type JNICALL Java_ai_rondo_internal_plugin_Shim_##name( \
      JNIEnv *env, UNUSED jclass shim, __VA_ARGS__)

/* Set when onnxruntime loads the library. */
extern const OrtApi *ort;

/* Turns a status, if it is an error, into a pending Java exception. */
bool failed(JNIEnv *env, OrtStatus *status);

OrtStatus *out_of_memory(void);

#endif
