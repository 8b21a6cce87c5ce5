package ai.rondo.internal.kernel;

import ai.rondo.cli.Main;

/**
 * The command line, on the vector kernels from the first call. A short run would otherwise see only
 * the plain loops that stand in for them until they are compiled. It says which kernels run.
 */
final class VectorMain {
  private VectorMain() {}

  public static void main(String[] args) {
    Rehearsal.forced = true;
    System.out.println("kernels: " + Backends.create(true, 1).description());
    Main.main(args);
  }
}
