package ai.rondo.internal.ops.ml;

import ai.rondo.error.InvalidModelException;
import ai.rondo.internal.kernel.Runs;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.deadline.Pace;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** Maps each element to the value of its key, or to a default. Of equal keys, the last counts. */
final class Lookup implements Operator {
  private final ElementType keyType;
  private final DenseTensor values;
  private final DenseTensor fallback;
  private final Map<String, Integer> texts = new HashMap<>();

  /**
   * The distinct numeric keys as {@link #code} gives them, in order, and where each one's value is.
   */
  private final long[] codes;

  private final int[] positions;

  Lookup(Tensor keys, Tensor values, Tensor fallback) {
    if (keys.size() != values.size()) {
      throw new InvalidModelException(
          "has %s keys and %s values, expected as many of each"
              .formatted(keys.size(), values.size()));
    }
    if (fallback.type() != values.type() || fallback.size() != 1) {
      throw new InvalidModelException(
          "the default is " + fallback + ", expected one " + values.type());
    }
    keyType = keys.type();
    this.values = DenseTensor.from(values);
    this.fallback = DenseTensor.from(fallback);
    Buffer given = Buffer.over(keys);
    Map<Long, Integer> numbers = new TreeMap<>();
    for (int i = 0; i < given.size(); i++) {
      if (keyType == ElementType.STRING) {
        texts.put(given.strings()[i], i);
      } else {
        numbers.put(code(given, i), i);
      }
    }
    codes = numbers.keySet().stream().mapToLong(Long::longValue).toArray();
    positions = numbers.values().stream().mapToInt(Integer::intValue).toArray();
  }

  @Override
  public Step prepare(Call call) {
    Buffer x = call.input(0);
    x.check("X", x.type() == keyType, "%s like the keys", keyType);
    Buffer y = call.output(0, values.type(), x.shape());
    Pace pace = new Pace(call);
    return () -> {
      for (int i = 0; i < x.size(); i++) {
        pace.advance(keyType == ElementType.STRING ? 1L + x.strings()[i].length() : 1);
        int position = find(x, i);
        Runs.copy(
            (position < 0 ? fallback : values).array(), Math.max(position, 0), y.array(), i, 1);
      }
    };
  }

  /** Returns where an element's value is, or −1. */
  private int find(Buffer x, int index) {
    if (keyType == ElementType.STRING) {
      return texts.getOrDefault(x.strings()[index], -1);
    }
    int found = Arrays.binarySearch(codes, code(x, index));
    return found < 0 ? -1 : positions[found];
  }

  /** Returns a code that equal numbers share. So do all NaNs, and both zeros. */
  private static long code(Buffer numbers, int index) {
    return numbers.array() instanceof long[] longs
        ? longs[index]
        : Double.doubleToLongBits(numbers.get(index) + 0.0);
  }
}
