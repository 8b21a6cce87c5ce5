package ai.rondo.training;

import ai.rondo.graph.Wire;
import ai.rondo.tensor.Tensor;
import java.util.List;

/** The gradient cases of transforms, resizing, the rarer functions and onnxruntime's fusions. */
final class SignalCases {
  private SignalCases() {}

  static void addTo(RuleCases table) {
    transforms(table);
    functions(table);
    normalizations(table);
    fusions(table);
  }

  private static Wire floats(Sketch s, float... values) {
    return s.constant(Tensor.of(values, values.length));
  }

  private static void transforms(RuleCases table) {
    for (String mode : List.of("inverse=0", "inverse=1", "onesided=1", "inverse=1 onesided=1")) {
      for (int parts = 1; parts <= 2; parts++) {
        int[] shape = {2, 5, 6, parts};
        table.add("DFT " + mode + parts, 17, s -> s.op("DFT " + mode, s.x(shape)));
        table.add(
            "DFT to a length " + mode + parts,
            17,
            s -> s.op("DFT " + mode, s.x(shape), s.integer(s.random.nextInt(1, 12))));
      }
    }
    table.add("DFT along an axis", 20, s -> s.op("DFT", s.x(3, 2, 1), s.none(), s.integer(0)));
    table.add(
        "STFT", 17, s -> s.op("STFT", s.x(2, 17, 1), s.integer(3), s.x(s.random.nextInt(4, 8))));
    table.add(
        "STFT of complex numbers",
        17,
        s -> s.op("STFT onesided=0", s.x(2, 11, 2), s.integer(5), s.none(), s.integer(4)));
    table.add(
        "Resize 10", 10, 10, s -> s.op("Resize mode=nearest", s.x(3, 5), floats(s, 1.7f, 0.6f)));
    for (String mode : List.of("nearest", "linear", "cubic")) {
      table.add(
          "Resize " + mode,
          11,
          s ->
              s.op(
                  "Resize mode=" + mode + s.since(18, s.pick("antialias=0", "antialias=1")),
                  s.x(2, 3, 7),
                  floats(s),
                  floats(s, 1, 2.5f, 0.6f)));
    }
    table.add(
        "Resize of a region",
        13,
        s ->
            s.op(
                "Resize mode=linear coordinate_transformation_mode=tf_crop_and_resize",
                s.x(4, 5),
                floats(s, 0.2f, -0.1f, 1.3f, 0.8f),
                s.none(),
                s.ints(5, 5)));
    table.add(
        "DepthToSpace",
        7,
        s ->
            s.op(
                "DepthToSpace blocksize=2" + s.since(11, s.pick("mode=DCR", "mode=CRD")),
                s.x(2, 8, 2, 3)));
    table.add("SpaceToDepth", 7, s -> s.op("SpaceToDepth blocksize=2", s.x(2, 3, 2, 4)));
    table.add(
        "Compress",
        9,
        s ->
            s.op(
                "Compress " + s.pick("axis=1", ""),
                s.x(2, 3),
                s.given(Tensor.of(new boolean[] {true, false, true}, 3))));
    table.add("Optional", 15, s -> s.op("Optional", s.x(3)).apply("OptionalGetElement"));
    table.add(
        "SequenceErase",
        11,
        s ->
            s.op(
                "ConcatFromSequence axis=0",
                s.op("SequenceConstruct", s.x(2), s.x(3), s.x(1))
                    .apply("SequenceErase", s.integer(1))));
  }

  private static void functions(RuleCases table) {
    for (String operator : List.of("Acos", "Asin", "Asinh", "Atanh", "Cosh", "Sinh", "Tan")) {
      table.add(operator, 9, s -> s.op(operator, s.given(Sketch.uniform(s.random, -0.9, 0.9, 6))));
    }
    table.add("Acosh", 9, s -> s.op("Acosh", s.given(Sketch.uniform(s.random, 1.1, 3, 6))));
    table.add("Mish", 18, s -> s.op("Mish", s.x(6)));
    table.add("Swish", 24, s -> s.op("Swish alpha=0.7", s.x(6)));
    table.add("Shrink", 9, s -> s.op("Shrink bias=0.3 lambd=0.8", s.x(9)));
    table.add(
        "ReduceLogSum",
        7,
        s -> s.axes("ReduceLogSum " + s.pick("keepdims=0", ""), s.positive(2, 3, 4), 1));
  }

  private static void normalizations(RuleCases table) {
    table.add(
        "GroupNormalization",
        18,
        s -> {
          int parameters = s.graph.opset() < 21 ? 2 : 6;
          return s.op(
              "GroupNormalization num_groups=2", s.x(3, 6, 2, 2), s.x(parameters), s.x(parameters));
        });
    table.add("RMSNormalization", 23, s -> s.op("RMSNormalization axis=1", s.x(2, 3, 4), s.x(4)));
    table.add(
        "SimplifiedLayerNormalization",
        7,
        s -> s.op("SimplifiedLayerNormalization", s.x(2, 3, 4), s.x(4)));
    table.add(
        "LayerNormalization before it was standard",
        7,
        16,
        s ->
            s.op(
                "LayerNormalization " + s.pick("axis=0", "axis=-2", ""),
                s.x(2, 3, 4),
                s.x(4),
                s.x(4)));
    table.add(
        "LpNormalization",
        7,
        s -> s.op("LpNormalization axis=1 " + s.pick("p=1", "p=2"), s.x(2, 3, 4)));
    table.add(
        "MeanVarianceNormalization",
        9,
        s -> s.op("MeanVarianceNormalization " + s.pick("axes=[1]", ""), s.x(2, 3, 2, 2)));
  }

  private static void fusions(RuleCases table) {
    table.add(
        "Col2Im",
        18,
        s ->
            s.op(
                "Col2Im strides=[2,1] dilations=[1,2] pads=[1,0,0,2]",
                s.x(2, 8, 8),
                s.ints(4, 4),
                s.ints(2, 2)));
    for (String mode : List.of("nearest", "linear", "cubic")) {
      for (String padding : List.of("zeros", "border", "reflection")) {
        String node = "GridSample mode=" + mode + " padding_mode=" + padding;
        table.add(
            node,
            20,
            s ->
                s.op(
                    node + " align_corners=" + s.pick("0", "1"),
                    s.x(2, 2, 3, 4),
                    s.x(2, 2, 3, 2).mul(s.real(1.6))));
      }
    }
    table.add("ai.rondo::Gelu", 9, s -> s.op("ai.rondo::Gelu approximate=tanh", s.x(6)));
    table.add("com.microsoft::Gelu", 9, s -> s.op("com.microsoft::Gelu", s.x(6)));
    table.add("BiasGelu", 9, s -> s.op("com.microsoft::BiasGelu", s.x(2, 3), s.x(3)));
    table.add("QuickGelu", 7, s -> s.op("com.microsoft::QuickGelu", s.x(6)));
    table.add(
        "FusedConv",
        7,
        s ->
            s.op(
                "com.microsoft::FusedConv activation=Tanh",
                s.x(1, 2, 4),
                s.x(3, 2, 2),
                s.x(3),
                s.x(1, 3, 3)));
    table.add(
        "FusedGemm",
        7,
        s ->
            s.op(
                "com.microsoft::FusedGemm activation=Elu activation_alpha=0.5 transB=1",
                s.x(2, 3),
                s.x(4, 3)));
    table.add(
        "FusedMatMul",
        12,
        s ->
            s.op(
                "com.microsoft::FusedMatMul alpha=0.5 transA=1 transBatchB=1",
                s.x(2, 3, 4),
                s.x(3, 2, 5)));
    table.add(
        "SkipLayerNormalization",
        7,
        s ->
            s.op(
                "com.microsoft::SkipLayerNormalization",
                s.x(2, 3, 4),
                s.x(3, 4),
                s.x(4),
                s.x(4),
                s.x(4)));
  }
}
