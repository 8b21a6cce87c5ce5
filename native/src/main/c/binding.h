// What every entry point needs in order to be called from Java.
#pragma once

#include <jni.h>
#include <stdbool.h>
#include <stddef.h>

// Begins the definition of a static native method of a class in ai.rondo.internal.jni.
#define NATIVE(result, class, method, ...)                                \
  JNIEXPORT result JNICALL Java_ai_rondo_internal_jni_##class##_##method( \
      JNIEnv *env __attribute__((unused)), jclass self __attribute__((unused)), ##__VA_ARGS__)
