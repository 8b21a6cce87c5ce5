package ai.rondo.internal.jni;

import java.lang.reflect.Method;
import java.util.Arrays;

/** Goes round Java's checks to read one float too many, to show that the guard pages can fail. */
final class Overrun {
  private Overrun() {}

  public static void main(String[] args) throws ReflectiveOperationException {
    Library.load();
    Method pack =
        Arrays.stream(NativePanels.class.getDeclaredMethods())
            .filter(method -> method.getName().equals("pack") && method.getParameterCount() > 4)
            .findFirst()
            .orElseThrow();
    pack.setAccessible(true);
    for (int i = 0; i < 100; i++) {
      pack.invoke(null, 1, 3, new float[2], 0, 0, 1, new float[64], 0, 0, 0, false);
    }
  }
}
