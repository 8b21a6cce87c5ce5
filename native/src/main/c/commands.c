// The entry points. C never sees a Java array, so no call holds up the collector.
#include "commands.h"

#include "binding.h"
#include "dots.h"

struct header {
  int kind, words;  // The words include these two.
} PACKED;

#define NUMBER(name) name##_kind,
enum { COMMANDS(NUMBER) };

#define CASE(name)                          \
  case name##_kind:                         \
    run_##name((const void *)(header + 1)); \
    break;

NATIVE(void, execute, jlong address, jint words) {
  for (const int *word = (const int *)address, *end = word + words; word < end;) {
    const struct header *header = (const void *)word;
    switch (header->kind) { COMMANDS(CASE) }
    word += header->words;
  }
}

NATIVE(jlong, addressOf, jobject direct) {
  return (jlong)(*env)->GetDirectBufferAddress(env, direct);
}

NATIVE(jint, lanes) { return LANES; }

NATIVE(jint, shift) { return SHIFT; }

BIND(METHOD(execute, "(JI)V"), METHOD(addressOf, "(Ljava/nio/ByteBuffer;)J"), METHOD(lanes, "()I"),
     METHOD(shift, "()I"))
