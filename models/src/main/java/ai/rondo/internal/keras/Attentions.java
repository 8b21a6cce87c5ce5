package ai.rondo.internal.keras;

import ai.rondo.graph.Wire;
import ai.rondo.internal.keras.saved.Config;
import ai.rondo.internal.keras.saved.Json;
import ai.rondo.internal.tensor.Shapes;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The attention layers, over sequences [N,T,F]. */
final class Attentions {
  private Attentions() {}

  /** Attention and AdditiveAttention, which take a list of query, value and perhaps key. */
  static List<Signal> singleHead(Call call) {
    List<Signal> inputs = call.tensors(2, 3).stream().map(x -> call.floats(x, 3).plain()).toList();
    Signal query = inputs.get(0);
    Signal value = inputs.get(1);
    Signal key = inputs.get(inputs.size() - 1);
    call.network.lengths().same(call.settings, key.dim(1), value.dim(1));
    Signal queryMask = stepMask(call, call.mask(0), query);
    Signal valueMask = stepMask(call, call.mask(1), value);

    Signal scores = scores(call, query, key);
    List<Signal> masks = new ArrayList<>();
    if (valueMask != null) {
      masks.add(valueMask.expanded(1));
    }
    boolean causal = call.flag("use_causal_mask");
    if (call.settings.flag("causal", false) || causal) {
      masks.add(causal(call, query, key));
    }
    Signal weights = Masks.softmax(call, scores, 2, masks, false);
    Signal y = query.with(weights.wire().matMul(value.wire()), 2, value.dim(2));
    if (queryMask != null) {
      y = Masks.fill(call, y, queryMask, 0);
    }
    y.masked(call.handedOnMask());
    return call.flag("return_attention_scores") ? List.of(y, weights) : List.of(y);
  }

  private static Signal scores(Call call, Signal query, Signal key) {
    boolean additive = call.layer.type().equals("AdditiveAttention");
    String mode = call.settings.text("score_mode", "dot");
    Signal products = Merges.products(call, query, key);
    boolean scaled = call.settings.flag("use_scale", additive);
    Wire scale = scaled && !additive ? call.weight("scale") : null;
    if (!additive && mode.equals("dot")) {
      return products.with(times(products.wire(), scale));
    }
    Wire sums = query.wire().unsqueeze(2).add(key.wire().unsqueeze(1));
    if (additive && scaled) {
      Tensor values = call.weights.next("scale", call.size(query, 2));
      Wire column =
          call.network.constant(call.layer, "scale", () -> values.reshape(values.size(), 1));
      return products.with(sums.tanh().matMul(column).squeeze(3));
    }
    if (!additive && !mode.equals("concat")) {
      throw call.settings.refusal("score_mode");
    }
    Wire total = call.network.sumAlong(times(sums, scale).tanh(), 3).squeeze(3);
    return products.with(additive ? total : total.mul(call.weight("concat_score_weight")));
  }

  private static Wire times(Wire x, @Nullable Wire scale) {
    return scale == null ? x : x.mul(scale);
  }

  static List<Signal> multiHead(Call call) {
    Config settings = call.settings;
    Signal query = call.floats(call.tensor(), 3);
    Signal value = call.argument("1", "value").at(0);
    if (value == null) {
      throw settings.invalid("it is called without a value");
    }
    value = call.floats(value, 3);
    Signal key = call.floats(Objects.requireNonNullElse(call.argument("2", "key").at(0), value), 3);
    call.network.lengths().same(settings, key.dim(1), value.dim(1));
    if (settings.has("attention_axes") && call.axis("attention_axes", query) != 1) {
      throw settings.refusal("attention_axes");
    }
    int heads = settings.size("num_heads");
    int keySize = settings.size("key_dim");
    int valueSize = settings.size("value_dim", keySize);
    int width = settings.has("output_shape") ? settings.size("output_shape") : call.size(query, 2);

    Wire q = project(call, "query", query, heads, keySize).transpose(0, 2, 1, 3);
    Wire k = project(call, "key", key, heads, keySize).transpose(0, 2, 3, 1);
    Wire v = project(call, "value", value, heads, valueSize).transpose(0, 2, 1, 3);
    Wire products = q.mul(call.network.number(1 / Math.sqrt(keySize))).matMul(k);
    Signal scores = Signal.floats(products, Dim.BATCH, Dim.of(heads), query.dim(1), key.dim(1));
    boolean givesScores = call.flag("return_attention_scores");
    // Only with these does Keras 3 use its Softmax layer, which since 3.10 zeroes what is hidden.
    boolean zeroed =
        call.saver().isAtLeast(3, 10) && (givesScores || !Json.isOff(settings.peek("dropout")));
    Signal weights = Masks.softmax(call, scores, 3, masks(call, query, value, key), zeroed);
    Wire joined =
        weights.wire().matMul(v).transpose(0, 2, 1, 3).reshape(0, 0, (long) heads * valueSize);
    Wire y = linear(call, "output", joined, new long[] {heads, valueSize, width}, 2);

    // Before 2.10 the layer knew no masks. Since 3.8 it takes them off its inputs, for good.
    Signal output = Signal.floats(y, Dim.BATCH, query.dim(1), Dim.of(width));
    output.masked(call.saver().isAtLeast(2, 10) ? query.mask() : null);
    if (call.saver().isAtLeast(3, 8)) {
      List.of(query, value, key).forEach(input -> input.masked(null));
    }
    return givesScores ? List.of(output, weights) : List.of(output);
  }

  /** Returns [N,T,heads,size]. */
  private static Wire project(Call call, String name, Signal x, int heads, int size) {
    long[] shape = {call.size(x, 2), heads, size};
    return linear(call, name, x.plain().wire(), shape, 1).reshape(0, 0, heads, size);
  }

  /** Multiplies by a kernel whose first axes are its rows, and adds the bias. */
  private static Wire linear(Call call, String name, Wire x, long[] shape, int rowAxes) {
    Tensor kernel = call.weights.next(name + " kernel", shape);
    int rows = Shapes.size(kernel.shape(), 0, rowAxes);
    int columns = kernel.size() / rows;
    Wire y =
        x.matMul(
            call.network.constant(
                call.layer, name + ".kernel", () -> kernel.reshape(rows, columns)));
    if (!call.settings.flag("use_bias", true)) {
      return y;
    }
    Tensor bias = call.weights.next(name + " bias", Arrays.copyOfRange(shape, rowAxes, 3));
    return y.add(call.network.constant(call.layer, name + ".bias", () -> bias.reshape(columns)));
  }

  /** Returns which keys each query may read, in shapes that broadcast to [N,heads,T,S]. */
  private static List<Signal> masks(Call call, Signal query, Signal value, Signal key) {
    List<Signal> masks = new ArrayList<>();
    if (call.saver().isAtLeast(2, 10)) {
      Signal named = ownMask(call, "query_mask", query);
      Stream.ofNullable(stepMask(call, call.saver().isAtLeast(3, 8) ? query.mask() : named, query))
          .forEach(mask -> masks.add(mask.expanded(2)));
      Stream.of(
              stepMask(call, ownMask(call, "value_mask", value), value),
              stepMask(call, ownMask(call, "key_mask", key), key))
          .filter(Objects::nonNull)
          .distinct()
          .forEach(mask -> masks.add(mask.expanded(1)));
    }
    if (call.flag("use_causal_mask")) {
      masks.add(causal(call, query, key));
    }
    Signal given = call.argument("attention_mask").at(0);
    if (given != null) {
      masks.add(call.network.cast(call.floats(given, 3), ElementType.BOOL));
    } else if (call.flag("attention_mask")) {
      throw call.settings.unsupported("its attention_mask is a constant");
    }
    return masks.stream().map(mask -> mask.expanded(1)).toList();
  }

  /** Returns the mask that is passed by name, or else that of the sequence. */
  private static @Nullable Signal ownMask(Call call, String keyword, Signal x) {
    Signal named = call.argument(keyword).at(0);
    return named != null ? named : x.mask();
  }

  private static @Nullable Signal stepMask(Call call, @Nullable Signal mask, Signal x) {
    return mask == null ? null : call.fitted(mask, x, 2);
  }

  /** Returns [1,T,S], which is true where a key does not come after its query. */
  private static Signal causal(Call call, Signal query, Signal key) {
    Wire rows = call.network.indices(query.leading(1).wire()).unsqueeze(0, 2);
    Wire columns = call.network.indices(key.leading(1).wire());
    List<Dim> shape = List.of(Dim.BATCH, query.dim(1), key.dim(1));
    return Signal.of(rows.apply("GreaterOrEqual", columns), ElementType.BOOL, shape);
  }
}
