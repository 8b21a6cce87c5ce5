// What every entry point needs in order to be called from Java.
#pragma once

#include <jni.h>
#include <stdbool.h>
#include <stddef.h>

// Begins the definition of a static native method of the Java class that loads the library.
#define NATIVE(result, method, ...)                                            \
  JNIEXPORT result JNICALL rondo_##method(JNIEnv *env __attribute__((unused)), \
                                          jclass self __attribute__((unused)), ##__VA_ARGS__)

#define METHOD(method, signature) \
  { #method, signature, rondo_##method }

// Defines the function that the JVM calls on loading, which binds these methods.
#define BIND(...)                                                                       \
  JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, void *unused __attribute__((unused))) { \
    static const JNINativeMethod methods[] = {__VA_ARGS__};                             \
    return bind_methods(vm, methods, sizeof methods / sizeof *methods);                 \
  }

// Binds methods to the class that the current thread is named after; see PackedLibrary.
static inline jint bind_methods(JavaVM *vm, const JNINativeMethod *methods, int count) {
  JNIEnv *env;
  if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8) != JNI_OK) return JNI_ERR;
  const JNIEnv jni = *env;
  jclass threads = jni->FindClass(env, "java/lang/Thread");
  jmethodID current = jni->GetStaticMethodID(env, threads, "currentThread", "()Ljava/lang/Thread;");
  jmethodID get_name = jni->GetMethodID(env, threads, "getName", "()Ljava/lang/String;");
  jobject thread = jni->CallStaticObjectMethod(env, threads, current);
  if (jni->ExceptionCheck(env)) return JNI_ERR;
  jstring name = jni->CallObjectMethod(env, thread, get_name);
  const char *text = jni->ExceptionCheck(env) ? NULL : jni->GetStringUTFChars(env, name, NULL);
  if (text == NULL) return JNI_ERR;
  jclass library = jni->FindClass(env, text);
  jni->ReleaseStringUTFChars(env, name, text);
  const bool bound =
      library != NULL && jni->RegisterNatives(env, library, methods, count) == JNI_OK;
  return bound ? JNI_VERSION_1_8 : JNI_ERR;
}
