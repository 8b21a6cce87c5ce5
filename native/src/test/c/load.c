// Loads each library that is named, resolving all its symbols, and calls the one that asks the
// processor. Built with musl-gcc, it shows that the libraries load as they would on Alpine.
#include <dlfcn.h>
#include <stdio.h>

int main(int count, char **files) {
  int runnable = -1;
  for (int i = 1; i < count; i++) {
    void *library = dlopen(files[i], RTLD_NOW);
    if (library == NULL) {
      fprintf(stderr, "%s\n", dlerror());
      return 1;
    }
    int (*ask)(void *, void *) = dlsym(library, "rondo_runnable");
    if (ask != NULL) runnable = ask(NULL, NULL);
  }
  printf("musl: %d libraries load, and the processor runs the variants %#x\n", count - 1, runnable);
  return runnable < 0;
}
