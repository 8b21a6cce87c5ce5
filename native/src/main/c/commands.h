// The commands that the Java class Tape writes. Each is a header, and then one of these structures,
// which the file that runs it defines. Java has checked every range, and no command can fail.
#pragma once

// The fields are 32-bit words and 64-bit pointers, with no padding between them.
#define PACKED __attribute__((packed, aligned(4), may_alias))

// In the order of the Java enum Tape.Kind.
#define COMMANDS(each)                                                                          \
  each(map) each(fold) each(copy) each(product) each(pack) each(cells) each(slopes) each(gates) \
      each(correlate) each(segments) each(spread) each(gather) each(bytes) each(ranges)         \
          each(fourier) each(patches) each(attention)

#define DECLARE(name) \
  struct name;        \
  void run_##name(const struct name *command);
COMMANDS(DECLARE)
