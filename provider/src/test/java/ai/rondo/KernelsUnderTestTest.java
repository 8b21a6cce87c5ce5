package ai.rondo;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.internal.kernel.Backends;
import ai.rondo.internal.kernel.Rehearsal;
import org.junit.jupiter.api.Test;

/** This module's tests must run on the kernels that the build asks for, from the first call. */
class KernelsUnderTestTest {
  @Test
  void noPlainLoopStandsInForAVectorKernel() {
    Rehearsal unheardOf =
        new Rehearsal(0) {
          @Override
          protected Runnable trial() {
            return () -> {};
          }
        };
    assertThat(unheardOf.isOver()).as("-Drondo.rehearsal=false is set").isTrue();
  }

  @Test
  void theKernelsAreThoseAskedFor() {
    String kernels = Backends.create(true, 1).description();
    assertThat(kernels)
        .contains(Integer.getInteger("rondo.vector.bits", 128) < 128 ? "scalar" : "vector");
    if ("false".equals(System.getProperty("rondo.native"))) {
      assertThat(kernels).doesNotContain("native");
    } else if (Boolean.getBoolean("rondo.native.required")) {
      assertThat(kernels).startsWith("native");
    }
  }
}
