package ai.rondo.internal.jni;

import static org.assertj.core.api.Assertions.assertThat;

import ai.rondo.internal.kernel.Backend;
import ai.rondo.internal.kernel.CellForm;
import ai.rondo.internal.kernel.Device;
import ai.rondo.internal.kernel.KernelProvider;
import ai.rondo.internal.kernel.MatrixKernels;
import ai.rondo.internal.kernel.Region;
import ai.rondo.internal.kernel.Scratch;
import ai.rondo.internal.kernel.WeightFormat;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Writes commands with random sizes, offsets and strides, some of them wild, and finds for each the
 * shortest region that Java lets through. Between {@link GuardedPages}, a check that is one element
 * too lenient then stops the VM. Half the calls are also recorded and replayed.
 *
 * <p>{@code -Drondo.fuzz.trials} and {@code -Drondo.fuzz.seed} make it longer, and different.
 */
abstract class CommandFuzzer {
  private static final int TRIALS = Integer.getInteger("rondo.fuzz.trials", 150);
  private static final int LONGEST = 1 << 13;
  private static final int OPERANDS = 4;
  static final List<CellForm> FORMS = List.of(CellForm.values());
  private static final int[] WILD = {-1, -40, Integer.MIN_VALUE, Integer.MAX_VALUE, 1 << 30};

  final KernelProvider kernels = Native.kernels();
  final WeightFormat[] formats = Native.formats();
  final Backend backend = Native.backend(kernels);
  final MatrixKernels matrix = kernels.matrix();
  final Random random = new Random(Long.getLong("rondo.fuzz.seed", 1));

  /** A wild count with a stride of 0 is in range, and its work ends only with the deadline. */
  final Device device =
      kernels.newDevice(
          () -> {
            throw new CancellationException();
          });

  final Region ample = device.allocate(LONGEST);

  /** Lends the device's memory, so that what is written there can be recorded. */
  final Scratch scratch =
      (type, length) -> {
        Region region = device.allocate(length);
        return () -> region;
      };

  /** Draws calls, each with all its numbers, which take so many regions. */
  void fuzz(int operands, Supplier<Consumer<NativeRegion[]>> calls) {
    int accepted = 0;
    for (int i = 0; i < TRIALS; i++) {
      Consumer<NativeRegion[]> call = calls.get();
      // The region that shrinks stands for one operand, or now and then for them all.
      int tight = random.nextInt(operands + 1) - 1;
      boolean replayed = random.nextBoolean();
      if (!passes(call, tight, LONGEST, replayed)) {
        continue;
      }
      accepted++;
      for (int refused = -1, passed = LONGEST; passed - refused > 1; ) {
        int length = (refused + passed) / 2;
        if (passes(call, tight, length, replayed)) {
          passed = length;
        } else {
          refused = length;
        }
      }
    }
    assertThat(accepted).as("calls that Java let through").isStrictlyBetween(TRIALS / 4, TRIALS);
  }

  private boolean passes(Consumer<NativeRegion[]> call, int tight, int length, boolean replayed) {
    Region region = device.allocate(length);
    NativeRegion[] memory = new NativeRegion[OPERANDS];
    Arrays.setAll(memory, i -> (NativeRegion) (tight < 0 || i == tight ? region : ample));
    try {
      Device.Commands commands = null;
      if (replayed) {
        commands = device.record(() -> call.accept(memory));
      } else {
        call.accept(memory);
        device.flush();
      }
      if (commands != null) {
        Device.Replay replay = device.join(List.of(commands, commands));
        replay.run();
        replay.release();
      }
      return true;
    } catch (IndexOutOfBoundsException
        | IllegalArgumentException
        | ArithmeticException
        | CancellationException e) {
      device.discard();
      return false;
    } finally {
      region.release();
    }
  }

  <T> T pick(T[] choices) {
    return choices[random.nextInt(choices.length)];
  }

  /** Returns strides, most of them the small ones for which the C has loops of their own. */
  int[] strides(int count) {
    int[] strides = new int[count];
    Arrays.setAll(
        strides,
        i ->
            switch (random.nextInt(8)) {
              case 0, 1, 2 -> 1;
              case 3 -> 2;
              case 4 -> -random.nextInt(3);
              default -> number(70);
            });
    return strides;
  }

  int[] numbers(int count, int bound) {
    int[] numbers = new int[count];
    Arrays.setAll(numbers, i -> number(bound));
    return numbers;
  }

  int number(int bound) {
    return random.nextInt(40) == 0 ? WILD[random.nextInt(WILD.length)] : random.nextInt(bound);
  }
}
