# Finds the C compiler and the JDK, for the scripts that build a module's C. They set:
#
#   module    the name that starts a message
#   variants  what was asked for. If that is empty, a missing compiler is no failure
#   without   what a build with no compiler means for the user
#
# CC names the compiler, and JAVA_HOME is where jni.h is found.
# shellcheck shell=sh disable=SC2154
cc=${CC:-cc}
jdk=${JAVA_HOME:-$(dirname "$(dirname "$(readlink -f "$(command -v javac)")")")}

# unable REASON: ends the build, which fails only if variants were asked for.
unable() {
  if [ -n "$variants" ]; then echo "$module: $1" >&2 && exit 1; fi
  echo "$module: $1, so $without" >&2
  exit 0
}

command -v "$cc" >/dev/null || unable "there is no C compiler ($cc)"
[ -f "$jdk/include/linux/jni_md.h" ] || unable "$jdk has no JNI headers for Linux"
echo '#include <stdio.h>' | "$cc" -E - >/dev/null 2>&1 || unable "$cc finds no C headers"
target=$("$cc" -dumpmachine)

# compiler_for VARIANT: prints the compiler for a variant, whose name starts with its architecture.
compiler_for() {
  case $1-$target in
    aarch64*-x86_64-*) echo aarch64-linux-gnu-gcc ;;
    x86_64*-aarch64-*) echo x86_64-linux-gnu-gcc ;;
    *) echo "$cc" ;;
  esac
}
