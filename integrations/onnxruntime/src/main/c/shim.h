// What the files of the shim share. None of them decides anything: that is left to Java.
#pragma once

#include <jni.h>
#include <stdlib.h>
#include <string.h>

#include "interface.h"

#define PROVIDER_NAME "Rondo"

// Java holds onnxruntime's pointers as longs.
#define POINTER(handle) ((void *)(intptr_t)(handle))
#define HANDLE(pointer) ((jlong)(intptr_t)(pointer))

// Marks a parameter that onnxruntime passes to a callback which has no use for it.
#define UNUSED __attribute__((unused))

// provider.c

// Set when onnxruntime loads the library.
extern const Api *ort;

static inline const EpApi *ep_api(void) { return (const EpApi *)ort->GetEpApi(); }

OrtStatus *out_of_memory(void);

// Finds the static methods of the class Shim, through which onnxruntime will call Java.
void connect_to_java(JNIEnv *env, jclass shim);

// Turns a status, if it is an error, into a pending Java exception.
bool failed(JNIEnv *env, OrtStatus *status);

// placeholders.c

// It lives, with its placeholders, as long as the process.
extern OrtCustomOpDomain *domain;

OrtStatus *add_placeholder(JNIEnv *env, const char *name, jintArray inputs, jintArray outputs);

// options.c

void find_settings(void);

// Returns what setIntraOpNumThreads was given, or 0.
int session_threads(const OrtSessionOptions *options);

// Returns the flag that setTerminate sets, or NULL.
const volatile bool *terminate_flag(const OrtRunOptions *options);

// Returns whether addInitializer was given this name.
bool has_initializer(const OrtSessionOptions *options, const char *name);
