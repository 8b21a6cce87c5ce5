// What every entry point needs in order to be called from Java.
//
// The Java side has checked every range, and keeps each call to about a millisecond: while arrays
// are pinned, the collector may have to wait. Between pin and unpin, call nothing else in JNI.
#pragma once

#include <jni.h>
#include <stdbool.h>
#include <stddef.h>

// Begins the definition of a static native method of a class in ai.rondo.internal.jni.
#define NATIVE(result, class, method, ...)                                \
  JNIEXPORT result JNICALL Java_ai_rondo_internal_jni_##class##_##method( \
      JNIEnv *env __attribute__((unused)), jclass self __attribute__((unused)), ##__VA_ARGS__)

#define MOST_PINS 8

// The arrays that a call holds in place. Start with `struct pins pins = no_pins(env);`.
struct pins {
  JNIEnv *env;
  int count;
  // Whether the VM had no memory to lend an array. The call must then do nothing but unpin.
  bool failed;
  jarray arrays[MOST_PINS];
  void *elements[MOST_PINS];
};

static inline struct pins no_pins(JNIEnv *env) {
  // The lists of arrays are left uninitialised, since zeroing them would take as long as a small
  // kernel.
  struct pins pins;
  pins.env = env;
  pins.count = 0;
  pins.failed = false;
  return pins;
}

// Returns the elements of an array, or NULL for null.
static inline void *pin(struct pins *pins, jarray array) {
  if (array == NULL || pins->failed) return NULL;
  void *elements = (*pins->env)->GetPrimitiveArrayCritical(pins->env, array, NULL);
  pins->failed = elements == NULL;
  if (elements != NULL) {
    pins->arrays[pins->count] = array;
    pins->elements[pins->count++] = elements;
  }
  return elements;
}

static inline void unpin(struct pins *pins) {
  for (int i = pins->count - 1; i >= 0; i--) {
    (*pins->env)->ReleasePrimitiveArrayCritical(pins->env, pins->arrays[i], pins->elements[i], 0);
  }
}
