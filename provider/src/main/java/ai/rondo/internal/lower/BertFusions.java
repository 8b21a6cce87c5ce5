package ai.rondo.internal.lower;

import ai.rondo.error.InvalidModelException;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.ElementType;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The embedding and the self-attention that onnxruntime's optimiser finds in BERT and GPT-2, and
 * their quantised forms. N is the batch, S the new positions and L those with the past ones.
 */
final class BertFusions {
  private BertFusions() {}

  static List<Wire> embedding(Site site) {
    return embedded(site, site::x, site.has(8) ? site.x(8) : null);
  }

  /** The five weights' scales follow the mask, and then their zero points. */
  static List<Wire> quantizedEmbedding(Site site) {
    return embedded(
        site, at -> site.x(at).apply("DequantizeLinear", site.x(at + 6), site.x(at + 11)), null);
  }

  /** Returns the normalised sum of the embeddings, each row's length, and the sum itself. */
  private static List<Wire> embedded(Site site, IntFunction<Wire> weight, @Nullable Wire places) {
    Wire ids = site.x(0);
    Wire positions = places != null ? places : site.indices(ids.transpose(1, 0));
    Wire sum = weight.apply(2).apply("Gather", ids).add(weight.apply(3).apply("Gather", positions));
    if (site.has(1)) {
      sum = sum.add(weight.apply(4).apply("Gather", site.x(1)));
    }
    Wire normalized =
        sum.apply(
            "LayerNormalization", FloatFusions.epsilon(site), weight.apply(5), weight.apply(6));
    Wire lengths =
        site.has(7)
            ? site.sumAlong(site.x(7), 1).squeeze(1)
            : site.filled(site.dimension(ids, 0), 0, ElementType.INT32);
    return List.of(normalized, lengths, sum);
  }

  static List<Wire> attention(Site site) {
    return attended(site, site.plusOptional(site.x(0).matMul(site.x(1)), 2), 3, 4, site.x(5));
  }

  static List<Wire> quantizedAttention(Site site) {
    Wire[] others = {site.x(1), site.x(3), site.x(4), site.x(6), site.x(7), site.x(2)};
    Wire projected = site.x(0).apply(Lowerings.DOMAIN + "::MatMulIntegerToFloat", others);
    return attended(site, projected, 5, 8, site.graph().wire(""));
  }

  /**
   * Returns the result, and the keys and values so far as [2, N, heads, L, size].
   *
   * @param projected the queries, keys and values side by side, [N, S, all their features]
   * @param mask the position of that input, as {@code past} is
   * @param bias what is added to the scores, or the wire of an omitted input
   */
  private static List<Wire> attended(Site site, Wire projected, int mask, int past, Wire bias) {
    site.choice("do_rotary", 0);
    site.choice("past_present_share_buffer", 0);
    Wire queries = heads(site, projected, 0);
    Wire keys = heads(site, projected, 1);
    Wire values = heads(site, projected, 2);
    if (site.has(past)) {
      keys = site.concat(2, site.select(site.x(past), 0), keys);
      values = site.concat(2, site.select(site.x(past), 1), values);
    }

    float scale = site.attributes().getFloat("scale");
    Wire scores = queries.matMul(keys.transpose(0, 1, 3, 2));
    scores =
        scale != 0
            ? scores.mul(site.scalar(scale, projected))
            : scores.div(site.castLike(site.dimension(queries, 3), projected).apply("Sqrt"));
    scores = bias.name().isEmpty() ? scores : scores.add(bias);
    Wire positions = site.indices(keys.transpose(2, 0, 1, 3));
    if (site.has(mask)) {
      Wire penalty = site.scalar(site.attributes().getFloat("mask_filter_value"), projected);
      Wire hidden = hidden(site, site.x(mask), site.dimension(projected, 0), positions);
      scores = scores.add(site.castLike(hidden, projected).mul(penalty));
    }
    if (site.attributes().getFlag("unidirectional")) {
      Wire own = site.indices(queries.transpose(2, 0, 1, 3));
      Wire earlier = site.dimension(keys, 2).sub(site.dimension(queries, 2));
      Wire later = positions.apply("Greater", own.add(earlier).unsqueeze(1));
      scores = site.where(later, site.scalar(Double.NEGATIVE_INFINITY, projected), scores);
    }
    Wire mixed = scores.apply("Softmax", Map.of("axis", Attribute.of(3))).matMul(values);
    Wire result = mixed.transpose(0, 2, 1, 3).reshape(0, 0, -1);
    return List.of(result, site.concat(0, keys.unsqueeze(0), values.unsqueeze(0)));
  }

  /** Returns the queries (part 0), the keys (1) or the values (2) as [N, heads, S, size]. */
  private static Wire heads(Site site, Wire projected, int part) {
    long[] sizes = site.attributes().getLongs("qkv_hidden_sizes");
    Wire features;
    if (sizes.length == 3) {
      long start = Arrays.stream(sizes, 0, part).sum();
      features = site.slice(projected, 2, start, start + sizes[part]);
    } else if (sizes.length == 0) {
      features = site.slice(projected.reshape(0, 0, 3, -1), 2, part, part + 1L);
    } else {
      throw new InvalidModelException(
          "qkv_hidden_sizes is " + Arrays.toString(sizes) + ", expected three sizes");
    }
    return features
        .reshape(0, 0, site.attributes().getSize("num_heads", 1), -1)
        .transpose(0, 2, 1, 3);
  }

  /**
   * Returns the positions that a mask hides, as [N, 1, S or 1, L]. The mask is either a list of
   * each row's end, perhaps followed by each row's start, or has a flag for each position, as [N,
   * L] or [N, S, L]. Its rank may show only in a run, so the same nodes serve both.
   */
  private static Wire hidden(Site site, Wire mask, Wire batch, Wire positions) {
    GraphBuilder graph = site.graph();
    Wire shape = site.shape(mask);
    Wire isList = site.equal(site.shape(shape), graph.ints(1));
    Wire asBounds = site.concat(0, graph.ints(-1), batch, graph.ints(1, 1, 1));
    Wire last = site.slice(shape, 0, -1, Long.MAX_VALUE);
    Wire asFlags = site.concat(0, graph.ints(1), batch, graph.ints(1, -1), last);
    Wire parts =
        site.cast(mask, ElementType.INT64).apply("Reshape", site.where(isList, asBounds, asFlags));
    Wire first = site.select(parts, 0);
    Wire starts = site.sumAlong(parts, 0).squeeze(0).sub(first);
    // An end must lie beyond the position, and a flag above 0.
    Wire shown = first.apply("Greater", site.where(isList, positions, graph.ints(0)));
    return shown.apply("Not").apply("Or", starts.apply("Greater", positions));
  }
}
