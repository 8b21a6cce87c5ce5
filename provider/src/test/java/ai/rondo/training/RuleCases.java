package ai.rondo.training;

import ai.rondo.graph.Wire;
import ai.rondo.internal.schema.Schemas;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Small graphs that between them reach every gradient rule, and each of its modes. */
final class RuleCases {
  /** A graph, and the opsets at which it can be written. */
  record Case(String name, int firstOpset, int lastOpset, Function<Sketch, List<Wire>> outputs) {}

  private final List<Case> cases = new ArrayList<>();

  private RuleCases() {}

  static List<Case> all() {
    RuleCases table = new RuleCases();
    table.elementwise();
    table.reductions();
    table.movement();
    table.products();
    table.windows();
    table.normalizations();
    table.recurrent();
    table.control();
    return table.cases;
  }

  private void add(String name, int firstOpset, Function<Sketch, Wire> output) {
    add(name, firstOpset, Schemas.MAX_OPSET, output);
  }

  private void add(String name, int firstOpset, int lastOpset, Function<Sketch, Wire> output) {
    cases.add(new Case(name, firstOpset, lastOpset, output.andThen(List::of)));
  }

  private void many(String name, int firstOpset, Function<Sketch, List<Wire>> outputs) {
    cases.add(new Case(name, firstOpset, Schemas.MAX_OPSET, outputs));
  }

  private void elementwise() {
    for (String op :
        List.of(
            "Abs",
            "Atan",
            "Cos",
            "Elu alpha=0.7",
            "Exp",
            "HardSigmoid alpha=0.4",
            "Identity",
            "LeakyRelu alpha=0.2",
            "Neg",
            "Relu",
            "Selu",
            "Sigmoid",
            "Sin",
            "Softplus",
            "Softsign",
            "Tanh",
            "Softmax",
            "Softmax axis=0",
            "LogSoftmax",
            "LogSoftmax axis=1",
            "Dropout",
            "Cast to=11",
            "Flatten axis=2",
            "Transpose",
            "Transpose perm=[1,2,0]",
            "GlobalAveragePool",
            "GlobalMaxPool")) {
      add(op, 7, s -> s.op(op, s.x(2, 3, 4)));
    }
    for (String op : List.of("Log", "Reciprocal", "Sqrt")) {
      add(op, 7, s -> s.op(op, s.positive(2, 3)));
    }
    for (String op : List.of("Add", "Sub", "Mul", "Div", "Pow")) {
      add(op, 7, s -> s.op(op, s.positive(2, 1, 4), s.positive(3, 1)));
      add(op + " of a scalar", 7, s -> s.op(op, s.positive(), s.positive(3, 2)));
    }
    for (String op : List.of("Sum", "Mean", "Max", "Min")) {
      add(op, 7, s -> s.op(op, s.x(2, 3), s.x(2, 3), s.x(2, 3)));
      add(op + " broadcast", 8, s -> s.op(op, s.x(2, 3), s.x(3), s.x(2, 1)));
    }
    Map.of("Ceil", 7, "Floor", 7, "Round", 11, "Sign", 9)
        .forEach((op, opset) -> add(op, opset, s -> s.op(op, s.x(5)).mul(s.x(5))));
    add(
        "one value used twice",
        7,
        s -> {
          Wire x = s.x(3);
          return x.mul(x).add(x.apply("Max", x));
        });
    add("Erf", 9, s -> s.op("Erf", s.x(5)));
    add("ThresholdedRelu", 10, s -> s.op("ThresholdedRelu", s.x(12)));
    add("HardSwish", 14, s -> s.op("HardSwish", s.x(12).mul(s.real(2.5))));
    add("Gelu", 20, s -> s.op("Gelu", s.x(7)).add(s.op("Gelu approximate=tanh", s.x(7))));
    add("PRelu", 7, s -> s.op("PRelu", s.x(2, 3, 4), s.x(3, 1)));
    add("Mod", 10, s -> s.op("Mod fmod=1", s.x(2, 4), s.positive(4)));
    add("Pow to an integer", 12, s -> s.op("Pow", s.x(2, 3), s.ints(0, 2, 3)));
    add("Clip by attributes", 7, 10, s -> s.op("Clip min=-0.5 max=1.0", s.x(12)));
    add("Clip", 11, s -> s.op("Clip", s.x(12), s.positive().apply("Neg"), s.positive()));
    add("Clip above", 11, s -> s.op("Clip", s.x(12), s.none(), s.positive()));
    add("Where", 9, s -> s.op("Where", s.op("Less", s.x(2, 3), s.real(0)), s.x(3), s.x(2, 1)));
    add("Cast to an integer", 7, s -> s.op("Cast to=11", s.op("Cast to=7", s.x(5))).mul(s.x(5)));
    add("CastLike", 15, s -> s.op("CastLike", s.x(4), s.x(2)));
    add(
        "CastLike to an integer",
        15,
        s -> s.op("Cast to=11", s.op("CastLike", s.x(4), s.ints(1)).add(s.ints(1))));
    add(
        "Dropout in training",
        12,
        s -> s.op("Dropout seed=3", s.x(20), s.real(0.3), s.truth(true)));
    add(
        "Dropout at its default ratio",
        12,
        s -> s.op("Dropout seed=4", s.x(20), s.none(), s.truth(true)));
    add("Dropout switched off", 12, s -> s.op("Dropout", s.x(20), s.real(0.3), s.truth(false)));
    add(
        "SeededDropout",
        7,
        s -> s.op("ai.rondo::SeededDropout stream=1", s.x(20), s.real(0.3), s.integer(5)));
  }

  private void reductions() {
    for (String op :
        List.of(
            "ReduceL1",
            "ReduceL2",
            "ReduceLogSumExp",
            "ReduceMax",
            "ReduceMean",
            "ReduceMin",
            "ReduceProd",
            "ReduceSum",
            "ReduceSumSquare")) {
      add(op, 7, s -> s.axes(op + " keepdims=" + s.pick("0", "1"), s.x(2, 3, 4), 2, 0));
      add(op + " of all", 7, s -> s.op(op + " keepdims=" + s.pick("0", "1"), s.x(2, 3)));
      add(op + " from the end", 11, s -> s.axes(op + " keepdims=0", s.x(2, 3, 4), -2));
      add(
          op + " of no axes",
          18,
          s -> s.axes(op + " keepdims=0 noop_with_empty_axes=" + s.pick("0", "1"), s.x(2, 3)));
    }
    add(
        "ReduceProd with zeros",
        7,
        s ->
            s.axes(
                "ReduceProd",
                s.given(Tensor.of(new double[] {0, 2, 3, 0, 0, 5, 1, 2, 3}, 3, 3)),
                1));
    add(
        "CumSum",
        11,
        s ->
            s.op(
                "CumSum exclusive=" + s.pick("0", "1") + " reverse=" + s.pick("0", "1"),
                s.x(3, 4),
                s.integer(-1)));
    add("TopK by attribute", 7, 9, s -> s.op("TopK k=2", 2, s.x(3, 5)).get(0));
    add(
        "TopK",
        10,
        s -> s.op("TopK axis=0" + s.since(11, "largest=0"), 2, s.x(5, 3), s.ints(2)).get(0));
    for (String op : List.of("NegativeLogLikelihoodLoss", "SoftmaxCrossEntropyLoss")) {
      for (String reduction : List.of("mean", "sum", "none")) {
        String text = op + " reduction=" + reduction;
        add(text, 12, s -> s.op(text, s.x(5, 3), s.indices(3, 5)));
        add(
            text + " weighted",
            12,
            s -> s.op(text + " ignore_index=1", s.x(4, 3, 4), s.indices(3, 4, 4), s.positive(3)));
      }
    }
    many(
        "loss and log_prob",
        12,
        s -> s.op("SoftmaxCrossEntropyLoss", 2, s.x(5, 3), s.indices(3, 5)));
    add(
        "log_prob alone",
        12,
        s -> s.op("SoftmaxCrossEntropyLoss", 2, s.x(5, 3), s.indices(3, 5), s.positive(3)).get(1));
  }

  private void movement() {
    add("Reshape", 7, s -> s.x(2, 6).reshape(3, -1));
    add("Squeeze", 7, s -> s.x(2, 1, 3).squeeze(1).unsqueeze(0, 3));
    add(
        "empty tensors",
        7,
        s -> s.op("Concat axis=1", s.x(2, 0).unsqueeze(0).squeeze(0).mul(s.x(1)), s.x(2, 3)));
    add("Expand", 8, s -> s.op("Expand", s.x(3, 1), s.ints(2, 1, 4)));
    add("Tile", 7, s -> s.op("Tile", s.x(2, 3), s.ints(2, 3)));
    add(
        "Concat",
        7,
        s ->
            s.op(
                "Concat axis=1",
                s.x(2, 1, 2),
                s.constant(Tensor.zeros(ElementType.DOUBLE, 2, 2, 2)),
                s.x(2, 3, 2)));
    many("Split", 7, s -> s.listed("Split axis=1", 3, s.x(2, 6), "split", 1, 3, 2).subList(1, 3));
    add("Slice by attributes", 7, 9, s -> s.op("Slice starts=[1,-3] ends=[3,99]", s.x(4, 5)));
    add(
        "Slice",
        10,
        s -> s.op("Slice", s.x(4, 5), s.ints(-1, 1), s.ints(-9, 4), s.ints(1, 0), s.ints(-2, 2)));
    add(
        "Gather",
        7,
        s -> s.op("Gather axis=" + s.pick("0", "1", "-1", "-2"), s.x(3, 3, 3), s.indices(3, 2, 4)));
    add("Gather of one", 7, s -> s.op("Gather", s.x(3, 2), s.integer(-1)));
    add("GatherElements", 11, s -> s.op("GatherElements axis=1", s.x(2, 3), s.indices(3, 2, 5)));
    add(
        "GatherND",
        11,
        s -> s.op("GatherND" + s.since(12, "batch_dims=1"), s.x(3, 3, 2), s.indices(3, 3, 4, 1)));
    Map.of("none", 11, "add", 16, "mul", 16, "max", 18, "min", 18)
        .forEach(
            (mode, opset) -> {
              add(
                  "ScatterElements " + mode,
                  opset,
                  s ->
                      s.op(
                          "ScatterElements axis=1" + s.since(16, "reduction=" + mode),
                          s.x(2, 4),
                          s.indices(4, 2, 3),
                          s.x(2, 3)));
              add(
                  "ScatterND " + mode,
                  opset,
                  s ->
                      s.op(
                          "ScatterND" + s.since(16, "reduction=" + mode),
                          s.x(4, 2),
                          s.indices(4, 3, 1),
                          s.x(3, 2)));
            });
    add(
        "ScatterND times zero",
        16,
        s ->
            s.op(
                "ScatterND reduction=mul",
                s.x(2),
                s.constant(Tensor.of(new long[] {1, 1}, 2, 1)),
                s.given(Tensor.of(new double[] {0, 3}, 2))));
    add(
        "Pad by attributes",
        7,
        10,
        s ->
            s.op("Pad pads=[1,0,2,1] value=2.0", s.x(3, 3))
                .add(s.op("Pad pads=[1,0,2,1] mode=reflect", s.x(3, 3))));
    add("Pad", 11, s -> s.op("Pad", s.x(3, 3), s.ints(1, -1, 2, 1), s.x()));
    add(
        "Pad by mode",
        11,
        s -> s.op("Pad mode=" + s.pick("reflect", "edge"), s.x(3, 3), s.ints(1, 0, 2, 1)));
    add(
        "Pad around",
        19,
        s -> s.op("Pad mode=wrap", s.x(3, 3), s.ints(2, 1), s.none(), s.ints(-1)));
    add("Trilu", 14, s -> s.op("Trilu upper=0", s.x(2, 3, 4), s.integer(1)));
    add("ReverseSequence", 10, s -> s.op("ReverseSequence", s.x(4, 2, 2), s.ints(3, 1)));
    add("OneHot", 9, s -> s.op("OneHot", s.indices(3, 4), s.integer(3), s.x(2)));
    add(
        "Range",
        11,
        s -> s.op("Range", s.x(), s.given(Tensor.of(new double[] {7.3})), s.positive()));
  }

  private void products() {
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
      add("MatMul " + Arrays.deepToString(pair), 7, s -> s.x(pair[0]).matMul(s.x(pair[1])));
    }
    add("Gemm", 7, s -> s.op("Gemm alpha=0.3 beta=1.5", s.x(2, 3), s.x(3, 4), s.x(4)));
    add("Gemm transA", 7, s -> s.op("Gemm transA=1", s.x(3, 2), s.x(3, 4), s.x(2, 1)));
    add("Gemm transB", 7, s -> s.op("Gemm transB=1", s.x(2, 3), s.x(4, 3), s.x(2, 4)));
    add("Gemm both", 11, s -> s.op("Gemm transA=1 transB=1", s.x(3, 2), s.x(4, 3)));
    add("Einsum", 12, s -> s.op("Einsum equation=bij,jk,k->ib", s.x(2, 3, 4), s.x(4, 2), s.x(2)));
    add("Einsum implicit", 12, s -> s.op("Einsum equation=kj,ji", s.x(2, 3), s.x(3, 4)));
    add("Einsum summing", 12, s -> s.op("Einsum equation=ijk,l->j", s.x(2, 3, 4), s.x(2)));
    add("Einsum diagonal", 12, s -> s.op("Einsum equation=...ii,i->...", s.x(2, 3, 3), s.x(3)));
    add(
        "Einsum broadcast",
        12,
        s -> s.op("Einsum equation=i...j,...j->...i", s.x(2, 1, 3, 4), s.x(2, 1, 4)));
  }

  private void windows() {
    String[] padding = {
      "pads=[1,0,2,1]", "auto_pad=SAME_UPPER", "auto_pad=SAME_LOWER", "auto_pad=VALID"
    };
    String[] strides = {" strides=[1,1] ", " strides=[2,1] ", " strides=[2,3] "};
    add(
        "Conv",
        7,
        s ->
            s.op(
                "Conv group=2 dilations=[1,2]" + s.pick(strides) + s.pick(padding),
                s.x(2, 4, 5, 6),
                s.x(6, 2, 3, 2),
                s.x(6)));
    add("Conv in one dimension", 7, s -> s.op("Conv", s.x(2, 3, 6), s.x(2, 3, 3)));
    add("Conv of no rows", 7, s -> s.op("Conv", s.x(0, 3, 6), s.x(2, 3, 3), s.x(2)));
    add(
        "ConvTranspose",
        7,
        s ->
            s.op(
                "ConvTranspose group=2 dilations=[1,2]" + s.pick(strides) + s.pick(padding),
                s.x(2, 4, 3, 4),
                s.x(4, 3, 3, 2),
                s.x(6)));
    add(
        "ConvTranspose to a size",
        7,
        s ->
            s.op(
                "ConvTranspose strides=[3] " + s.pick("output_padding=[2]", "output_shape=[8]"),
                s.x(1, 2, 3),
                s.x(2, 2, 3)));
    add(
        "MaxPool",
        7,
        s ->
            s.op(
                "MaxPool kernel_shape=[3,2]"
                    + s.pick(strides)
                    + s.pick(padding)
                    + s.since(10, "ceil_mode=1 dilations=[1,2]"),
                s.x(2, 2, 5, 6)));
    add(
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

  private void normalizations() {
    add(
        "BatchNormalization",
        7,
        s -> s.op("BatchNormalization", s.x(2, 3, 2, 2), s.x(3), s.x(3), s.x(3), s.positive(3)));
    add(
        "BatchNormalization of rows",
        7,
        s -> s.op("BatchNormalization", s.x(4, 3), s.x(3), s.x(3), s.x(3), s.positive(3)));
    add(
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
    many(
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
    add(
        "InstanceNormalization",
        7,
        s -> s.op("InstanceNormalization epsilon=0.1", s.x(2, 3, 2, 2), s.x(3), s.x(3)));
    add("LayerNormalization", 17, s -> s.op("LayerNormalization", s.x(2, 3, 4), s.x(4)));
    add(
        "LayerNormalization of two axes",
        17,
        s -> s.op("LayerNormalization axis=1", s.x(2, 3, 4), s.x(3, 4), s.x(4)));
    many("WeightNorm", 7, s -> s.op("ai.rondo::WeightNorm axis=1", 2, s.x(2, 3, 2), s.x(3)));
  }

  private void recurrent() {
    Function<Sketch, Wire> lengths = s -> s.constant(Tensor.of(new int[] {3, 2}, 2));
    String both = " hidden_size=2 direction=bidirectional";
    many(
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
    add(
        "GRU",
        7,
        s ->
            s.op(
                "GRU linear_before_reset=" + s.pick("0", "1") + both,
                s.x(3, 2, 4),
                s.x(2, 6, 4),
                s.x(2, 6, 2),
                s.x(2, 12)));
    many(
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
    many(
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

  private void control() {
    for (boolean outer : new boolean[] {false, true}) {
      add(
          "If " + outer,
          7,
          s -> {
            Wire x = s.x(3);
            Wire w = s.x(3);
            Wire inner = s.given(Tensor.of(new boolean[] {s.random.nextBoolean()}));
            return s.choose(
                    outer,
                    then -> {
                      Wire h =
                          then.op(
                                  "Mul",
                                  x,
                                  then.constant("gain", Tensor.of(new double[] {1, 2, 3}, 3)))
                              .tanh();
                      return Sketch.choose(then, inner, a -> a.op("Mul", h, w).sigmoid(), b -> h)
                          .mul(h);
                    },
                    otherwise -> w)
                .mul(x);
          });
    }
    add(
        "sequences",
        11,
        s -> {
          Wire list =
              s.op(
                  "SequenceInsert",
                  s.op("SequenceConstruct", s.x(2, 1), s.x(2, 3)),
                  s.x(2, 2),
                  s.integer(1));
          return s.op("ConcatFromSequence axis=1", list)
              .mul(s.op("SequenceAt", list, s.integer(0)));
        });
    add(
        "a sequence from nothing",
        11,
        s ->
            s.op(
                "ConcatFromSequence axis=0 new_axis=1",
                s.op("SequenceInsert", s.op("SequenceEmpty dtype=11"), s.x(2))));
    add(
        "SplitToSequence",
        11,
        s ->
            s.op(
                "SequenceAt", s.op("SplitToSequence axis=1 keepdims=0", s.x(2, 3)), s.integer(-2)));
  }
}
