package ai.rondo.training;

import ai.rondo.graph.Wire;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.Map;

/** The gradient cases of operators that move elements, and of control flow. */
final class MovementCases {
  private MovementCases() {}

  static void addTo(RuleCases table) {
    movement(table);
    control(table);
  }

  private static void movement(RuleCases table) {
    table.add("Reshape", 7, s -> s.x(2, 6).reshape(3, -1));
    table.add("Squeeze", 7, s -> s.x(2, 1, 3).squeeze(1).unsqueeze(0, 3));
    table.add(
        "empty tensors",
        7,
        s -> s.op("Concat axis=1", s.x(2, 0).unsqueeze(0).squeeze(0).mul(s.x(1)), s.x(2, 3)));
    table.add("Expand", 8, s -> s.op("Expand", s.x(3, 1), s.ints(2, 1, 4)));
    table.add("Tile", 7, s -> s.op("Tile", s.x(2, 3), s.ints(2, 3)));
    table.add(
        "Concat",
        7,
        s ->
            s.op(
                "Concat axis=1",
                s.x(2, 1, 2),
                s.constant(Tensor.zeros(ElementType.DOUBLE, 2, 2, 2)),
                s.x(2, 3, 2)));
    table.many(
        "Split", 7, s -> s.listed("Split axis=1", 3, s.x(2, 6), "split", 1, 3, 2).subList(1, 3));
    table.add("Slice by attributes", 7, 9, s -> s.op("Slice starts=[1,-3] ends=[3,99]", s.x(4, 5)));
    table.add(
        "Slice",
        10,
        s -> s.op("Slice", s.x(4, 5), s.ints(-1, 1), s.ints(-9, 4), s.ints(1, 0), s.ints(-2, 2)));
    table.add(
        "Gather",
        7,
        s -> s.op("Gather axis=" + s.pick("0", "1", "-1", "-2"), s.x(3, 3, 3), s.indices(3, 2, 4)));
    table.add("Gather of one", 7, s -> s.op("Gather", s.x(3, 2), s.integer(-1)));
    table.add(
        "GatherElements", 11, s -> s.op("GatherElements axis=1", s.x(2, 3), s.indices(3, 2, 5)));
    table.add(
        "GatherND",
        11,
        s -> s.op("GatherND" + s.since(12, "batch_dims=1"), s.x(3, 3, 2), s.indices(3, 3, 4, 1)));
    Map.of("none", 11, "add", 16, "mul", 16, "max", 18, "min", 18)
        .forEach(
            (mode, opset) -> {
              table.add(
                  "ScatterElements " + mode,
                  opset,
                  s ->
                      s.op(
                          "ScatterElements axis=1" + s.since(16, "reduction=" + mode),
                          s.x(2, 4),
                          s.indices(4, 2, 3),
                          s.x(2, 3)));
              table.add(
                  "ScatterND " + mode,
                  opset,
                  s ->
                      s.op(
                          "ScatterND" + s.since(16, "reduction=" + mode),
                          s.x(4, 2),
                          s.indices(4, 3, 1),
                          s.x(3, 2)));
            });
    table.add(
        "ScatterND times zero",
        16,
        s ->
            s.op(
                "ScatterND reduction=mul",
                s.x(2),
                s.constant(Tensor.of(new long[] {1, 1}, 2, 1)),
                s.given(Tensor.of(new double[] {0, 3}, 2))));
    table.add(
        "Pad by attributes",
        7,
        10,
        s ->
            s.op("Pad pads=[1,0,2,1] value=2.0", s.x(3, 3))
                .add(s.op("Pad pads=[1,0,2,1] mode=reflect", s.x(3, 3))));
    table.add("Pad", 11, s -> s.op("Pad", s.x(3, 3), s.ints(1, -1, 2, 1), s.x()));
    table.add(
        "Pad by mode",
        11,
        s -> s.op("Pad mode=" + s.pick("reflect", "edge"), s.x(3, 3), s.ints(1, 0, 2, 1)));
    table.add(
        "Pad around",
        19,
        s -> s.op("Pad mode=wrap", s.x(3, 3), s.ints(2, 1), s.none(), s.ints(-1)));
    table.add("Trilu", 14, s -> s.op("Trilu upper=0", s.x(2, 3, 4), s.integer(1)));
    table.add("ReverseSequence", 10, s -> s.op("ReverseSequence", s.x(4, 2, 2), s.ints(3, 1)));
    table.add("OneHot", 9, s -> s.op("OneHot", s.indices(3, 4), s.integer(3), s.x(2)));
    table.add(
        "Range",
        11,
        s -> s.op("Range", s.x(), s.given(Tensor.of(new double[] {7.3})), s.positive()));
  }

  private static void control(RuleCases table) {
    for (boolean outer : new boolean[] {false, true}) {
      table.add(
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
    table.add(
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
    table.add(
        "a sequence from nothing",
        11,
        s ->
            s.op(
                "ConcatFromSequence axis=0 new_axis=1",
                s.op("SequenceInsert", s.op("SequenceEmpty dtype=11"), s.x(2))));
    table.add(
        "SplitToSequence",
        11,
        s ->
            s.op(
                "SequenceAt", s.op("SplitToSequence axis=1 keepdims=0", s.x(2, 3)), s.integer(-2)));
  }
}
