package ai.rondo.internal.operator;

import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Lets an operator that knows only {@code long[]} compute on int8 and uint8. It is shown such
 * inputs as int16, which holds both, and its int16 outputs are narrowed to their type again.
 */
public final class WidenedBytes extends ForwardingCall {
  private static final ElementType WIDE = ElementType.INT16;

  /** What becomes of a result that the byte type cannot hold. */
  public enum Overflow {
    /** It wraps around, as sums and products do. */
    WRAP,
    /**
     * It is the maximum or minimum of an empty set, and becomes the lowest or highest value of the
     * byte type.
     */
    CLAMP
  }

  /** A buffer of bytes, and the one that stands in for it. */
  private record Pair(Buffer bytes, Buffer wide) {}

  private final ElementType type;
  private final Map<Integer, Pair> inputs = new HashMap<>();
  private final List<Pair> outputs = new ArrayList<>();

  private WidenedBytes(Call call, ElementType type) {
    super(call);
    this.type = type;
  }

  /** Returns a factory whose operators also take bytes. */
  public static Operator.Factory around(Operator.Factory factory, Overflow overflow) {
    return node -> new Widening(factory.create(node), overflow);
  }

  private record Widening(Operator operator, Overflow overflow) implements Operator {
    @Override
    public Step prepare(Call call) {
      ElementType type = byteType(call);
      return type == null
          ? operator.prepare(call)
          : new WidenedBytes(call, type).prepare(operator, overflow);
    }

    @Override
    public @Nullable RowAxes rowAxes(Call call) {
      return byteType(call) == null ? operator.rowAxes(call) : null;
    }

    @Override
    public boolean isRandom() {
      return operator.isRandom();
    }

    private static @Nullable ElementType byteType(Call call) {
      for (int i = 0; i < call.inputCount(); i++) {
        if (call.has(i) && isBytes(call.describe(i))) {
          return call.describe(i).type();
        }
      }
      return null;
    }
  }

  private static boolean isBytes(Buffer buffer) {
    return Storage.of(buffer.type()) == Storage.BYTES;
  }

  private Step prepare(Operator operator, Overflow overflow) {
    Step step = operator.prepare(this);
    Pair[] before = inputs.values().toArray(new Pair[0]);
    Pair[] after = outputs.toArray(new Pair[0]);
    long lowest = type == ElementType.INT8 ? Byte.MIN_VALUE : 0;
    long min = overflow == Overflow.CLAMP ? lowest : Long.MIN_VALUE;
    long max = overflow == Overflow.CLAMP ? lowest + 0xFF : Long.MAX_VALUE;
    return () -> {
      for (Pair pair : before) {
        widen(pair);
      }
      step.run();
      for (Pair pair : after) {
        long[] wide = pair.wide.longs();
        byte[] bytes = pair.bytes.bytes();
        for (int i = 0; i < pair.bytes.size(); i++) {
          bytes[i] = (byte) Math.max(min, Math.min(wide[i], max));
        }
      }
    };
  }

  private static void widen(Pair pair) {
    int mask = pair.bytes.type() == ElementType.UINT8 ? 0xFF : -1;
    byte[] bytes = pair.bytes.bytes();
    long[] wide = pair.wide.longs();
    for (int i = 0; i < pair.bytes.size(); i++) {
      wide[i] = bytes[i] & mask;
    }
  }

  @Override
  public Buffer input(int input) {
    Buffer given = call.input(input);
    if (!isBytes(given)) {
      return given;
    }
    Pair pair = inputs.get(input);
    if (pair == null) {
      pair = new Pair(given, call.scratch(WIDE, given.shape()));
      inputs.put(input, pair);
      if (call.isFixed(input)) {
        // The operator may read a fixed input while it prepares.
        widen(pair);
      }
    }
    return pair.wide;
  }

  @Override
  public Buffer output(int output, ElementType declared, int... shape) {
    if (declared != WIDE) {
      return call.output(output, declared, shape);
    }
    Pair pair = new Pair(call.output(output, type, shape), call.scratch(WIDE, shape));
    outputs.add(pair);
    return pair.wide;
  }

  @Override
  public void view(int output, Buffer input, int... shape) {
    if (input.type() == WIDE) {
      outputs.add(new Pair(call.output(output, type, shape), input));
    } else {
      call.view(output, input, shape);
    }
  }

  /** The loops over integers are Java's, so any floats stay beside them. */
  @Override
  public void useBackEnd() {}

  @Override
  public void useBackEndToMove() {}

  @Override
  public Buffer describe(int input) {
    return input(input);
  }
}
