package ai.rondo.internal.plugin;

import static org.assertj.core.api.Assertions.assertThat;

import ai.onnxruntime.OrtSession;
import ai.rondo.internal.reference.Ort;
import ai.rondo.onnxruntime.NeedsShim;
import ai.rondo.onnxruntime.RondoProvider;
import java.lang.reflect.Method;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

@NeedsShim
class SettingsTest {
  @BeforeAll
  static void start() {
    Ort.environment();
  }

  @Test
  void followsTheSessionsThreadCountWheneverItIsSet() throws Exception {
    try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
      RondoProvider.addTo(options);
      assertThat(threads(options)).isEqualTo(Runtime.getRuntime().availableProcessors());
      for (int threads : new int[] {1, 7, 300}) {
        options.setIntraOpNumThreads(threads);
        options.setInterOpNumThreads(5);
        assertThat(threads(options)).isEqualTo(threads);
      }
    }
  }

  @Test
  void aCountThatIsGivenToRondoComesFirst() throws Exception {
    try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
      options.setIntraOpNumThreads(1);
      RondoProvider.addTo(options, RondoProvider.Claim.ALL, 3);
      assertThat(threads(options)).isEqualTo(3);
    }
  }

  private static int threads(OrtSession.SessionOptions options) throws Exception {
    Method handle = options.getClass().getDeclaredMethod("getNativeHandle");
    handle.setAccessible(true);
    return Settings.read((long) handle.invoke(options)).options().threads();
  }
}
