package ai.rondo.training;

import ai.rondo.graph.Wire;
import ai.rondo.tensor.Tensor;
import java.util.Arrays;
import java.util.function.Function;

/** The gradient cases of layers: products, windows, normalisations and recurrent nodes. */
final class LayerCases {
  private LayerCases() {}

  static void addTo(RuleCases table) {
    products(table);
    windows(table);
    normalizations(table);
    recurrent(table);
  }

  private static void products(RuleCases table) {
    int[][][] shapes = {
      {{3, 4}, {4, 2}},
      {{2, 3, 4}, {4, 2}},
      {{4}, {4}},
      {{4}, {2, 4, 3}},
      {{2, 3, 4}, {4}},
      {{3, 4}, {2, 4, 5}},
      {{2, 1, 3, 4}, {3, 4, 2}},
      {{2, 3, 4}, {1, 1, 4, 2}},
      {{3, 0}, {0, 2}},
      {{0, 3}, {3, 2}}
    };
    for (int[][] pair : shapes) {
      table.add("MatMul " + Arrays.deepToString(pair), 7, s -> s.x(pair[0]).matMul(s.x(pair[1])));
    }
    table.add("Gemm", 7, s -> s.op("Gemm alpha=0.3 beta=1.5", s.x(2, 3), s.x(3, 4), s.x(4)));
    table.add("Gemm transA", 7, s -> s.op("Gemm transA=1", s.x(3, 2), s.x(3, 4), s.x(2, 1)));
    table.add("Gemm transB", 7, s -> s.op("Gemm transB=1", s.x(2, 3), s.x(4, 3), s.x(2, 4)));
    table.add("Gemm both", 11, s -> s.op("Gemm transA=1 transB=1", s.x(3, 2), s.x(4, 3)));
    table.add(
        "Einsum", 12, s -> s.op("Einsum equation=bij,jk,k->ib", s.x(2, 3, 4), s.x(4, 2), s.x(2)));
    table.add("Einsum implicit", 12, s -> s.op("Einsum equation=kj,ji", s.x(2, 3), s.x(3, 4)));
    table.add("Einsum summing", 12, s -> s.op("Einsum equation=ijk,l->j", s.x(2, 3, 4), s.x(2)));
    table.add(
        "Einsum diagonal", 12, s -> s.op("Einsum equation=...ii,i->...", s.x(2, 3, 3), s.x(3)));
    table.add(
        "Einsum broadcast",
        12,
        s -> s.op("Einsum equation=i...j,...j->...i", s.x(2, 1, 3, 4), s.x(2, 1, 4)));
  }

  private static void windows(RuleCases table) {
    String[] padding = {
      "pads=[1,0,2,1]", "auto_pad=SAME_UPPER", "auto_pad=SAME_LOWER", "auto_pad=VALID"
    };
    String[] strides = {" strides=[1,1] ", " strides=[2,1] ", " strides=[2,3] "};
    table.add(
        "Conv",
        7,
        s ->
            s.op(
                "Conv group=2 dilations=[1,2]" + s.pick(strides) + s.pick(padding),
                s.x(2, 4, 5, 6),
                s.x(6, 2, 3, 2),
                s.x(6)));
    table.add("Conv in one dimension", 7, s -> s.op("Conv", s.x(2, 3, 6), s.x(2, 3, 3)));
    table.add("Conv of no rows", 7, s -> s.op("Conv", s.x(0, 3, 6), s.x(2, 3, 3), s.x(2)));
    table.add(
        "ConvTranspose",
        7,
        s ->
            s.op(
                "ConvTranspose group=2 dilations=[1,2]" + s.pick(strides) + s.pick(padding),
                s.x(2, 4, 3, 4),
                s.x(4, 3, 3, 2),
                s.x(6)));
    table.add(
        "ConvTranspose to a size",
        7,
        s ->
            s.op(
                "ConvTranspose strides=[3] " + s.pick("output_padding=[2]", "output_shape=[8]"),
                s.x(1, 2, 3),
                s.x(2, 2, 3)));
    table.add(
        "MaxPool",
        7,
        s ->
            s.op(
                "MaxPool kernel_shape=[3,2]"
                    + s.pick(strides)
                    + s.pick(padding)
                    + s.since(10, "ceil_mode=1 dilations=[1,2]"),
                s.x(2, 2, 5, 6)));
    table.add(
        "AveragePool",
        7,
        s ->
            s.op(
                "AveragePool kernel_shape=[3,2] count_include_pad="
                    + s.pick("0", "1")
                    + s.pick(strides)
                    + s.pick(padding)
                    + s.since(10, "ceil_mode=1")
                    + s.since(19, "dilations=[1,2]"),
                s.x(2, 2, 5, 6)));
  }

  private static void normalizations(RuleCases table) {
    table.add(
        "BatchNormalization",
        7,
        s -> s.op("BatchNormalization", s.x(2, 3, 2, 2), s.x(3), s.x(3), s.x(3), s.positive(3)));
    table.add(
        "BatchNormalization of rows",
        7,
        s -> s.op("BatchNormalization", s.x(4, 3), s.x(3), s.x(3), s.x(3), s.positive(3)));
    table.add(
        "BatchNormalization per element",
        7,
        8,
        s ->
            s.op(
                "BatchNormalization spatial=0",
                s.x(2, 3, 2),
                s.x(3, 2),
                s.x(3, 2),
                s.x(3, 2),
                s.positive(3, 2)));
    table.many(
        "BatchNormalization in training",
        14,
        s ->
            s.op(
                "BatchNormalization training_mode=1",
                3,
                s.x(2, 3, 4),
                s.x(3),
                s.x(3),
                s.x(3),
                s.positive(3)));
    table.add(
        "InstanceNormalization",
        7,
        s -> s.op("InstanceNormalization epsilon=0.1", s.x(2, 3, 2, 2), s.x(3), s.x(3)));
    table.add("LayerNormalization", 17, s -> s.op("LayerNormalization", s.x(2, 3, 4), s.x(4)));
    table.add(
        "LayerNormalization of two axes",
        17,
        s -> s.op("LayerNormalization axis=1", s.x(2, 3, 4), s.x(3, 4), s.x(4)));
    table.many("WeightNorm", 7, s -> s.op("ai.rondo::WeightNorm axis=1", 2, s.x(2, 3, 2), s.x(3)));
  }

  private static void recurrent(RuleCases table) {
    Function<Sketch, Wire> lengths = s -> s.constant(Tensor.of(new int[] {3, 2}, 2));
    String both = " hidden_size=2 direction=bidirectional";
    table.many(
        "RNN",
        7,
        s ->
            s.op(
                "RNN" + both,
                2,
                s.x(3, 2, 4),
                s.x(2, 2, 4),
                s.x(2, 2, 2),
                s.x(2, 4),
                lengths.apply(s),
                s.x(2, 2, 2)));
    table.add(
        "GRU",
        7,
        s ->
            s.op(
                "GRU linear_before_reset=" + s.pick("0", "1") + both,
                s.x(3, 2, 4),
                s.x(2, 6, 4),
                s.x(2, 6, 2),
                s.x(2, 12)));
    table.many(
        "LSTM",
        7,
        s ->
            s.op(
                "LSTM" + both,
                3,
                s.x(3, 2, 4),
                s.x(2, 8, 4),
                s.x(2, 8, 2),
                s.x(2, 16),
                lengths.apply(s),
                s.x(2, 2, 2),
                s.x(2, 2, 2),
                s.x(2, 6)));
    table.many(
        "ProjectedLSTM",
        7,
        s ->
            s.op(
                "ai.rondo::ProjectedLSTM proj_size=1" + both,
                3,
                s.x(3, 2, 4),
                s.x(2, 8, 4),
                s.x(2, 8, 1),
                s.x(2, 16),
                lengths.apply(s),
                s.x(2, 2, 1),
                s.x(2, 2, 2),
                s.x(2, 1, 2)));
    table.many(
        "SRU",
        7,
        s ->
            s.op(
                "ai.rondo::SRU" + both,
                3,
                s.x(3, 2, 4),
                s.x(2, 6, 4),
                s.x(2, 4),
                lengths.apply(s),
                s.x(2, 2, 2),
                s.x(2, 4),
                s.x(2, 4)));
  }
}
