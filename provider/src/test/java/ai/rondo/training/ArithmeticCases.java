package ai.rondo.training;

import ai.rondo.graph.Wire;
import ai.rondo.tensor.Tensor;
import java.util.List;
import java.util.Map;

/** The gradient cases of element-wise operators and reductions. */
final class ArithmeticCases {
  private ArithmeticCases() {}

  static void addTo(RuleCases table) {
    elementwise(table);
    reductions(table);
  }

  private static void elementwise(RuleCases table) {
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
      table.add(op, 7, s -> s.op(op, s.x(2, 3, 4)));
    }
    for (String op : List.of("Log", "Reciprocal", "Sqrt")) {
      table.add(op, 7, s -> s.op(op, s.positive(2, 3)));
    }
    for (String op : List.of("Add", "Sub", "Mul", "Div", "Pow")) {
      table.add(op, 7, s -> s.op(op, s.positive(2, 1, 4), s.positive(3, 1)));
      table.add(op + " of a scalar", 7, s -> s.op(op, s.positive(), s.positive(3, 2)));
    }
    for (String op : List.of("Sum", "Mean", "Max", "Min")) {
      table.add(op, 7, s -> s.op(op, s.x(2, 3), s.x(2, 3), s.x(2, 3)));
      table.add(op + " broadcast", 8, s -> s.op(op, s.x(2, 3), s.x(3), s.x(2, 1)));
    }
    Map.of("Ceil", 7, "Floor", 7, "Round", 11, "Sign", 9)
        .forEach((op, opset) -> table.add(op, opset, s -> s.op(op, s.x(5)).mul(s.x(5))));
    table.add(
        "one value used twice",
        7,
        s -> {
          Wire x = s.x(3);
          return x.mul(x).add(x.apply("Max", x));
        });
    table.add("Erf", 9, s -> s.op("Erf", s.x(5)));
    table.add("ThresholdedRelu", 10, s -> s.op("ThresholdedRelu", s.x(12)));
    table.add("HardSwish", 14, s -> s.op("HardSwish", s.x(12).mul(s.real(2.5))));
    table.add("Gelu", 20, s -> s.op("Gelu", s.x(7)).add(s.op("Gelu approximate=tanh", s.x(7))));
    table.add("PRelu", 7, s -> s.op("PRelu", s.x(2, 3, 4), s.x(3, 1)));
    table.add("Mod", 10, s -> s.op("Mod fmod=1", s.x(2, 4), s.positive(4)));
    table.add("Pow to an integer", 12, s -> s.op("Pow", s.x(2, 3), s.ints(0, 2, 3)));
    table.add("Clip by attributes", 7, 10, s -> s.op("Clip min=-0.5 max=1.0", s.x(12)));
    table.add("Clip", 11, s -> s.op("Clip", s.x(12), s.positive().apply("Neg"), s.positive()));
    table.add("Clip above", 11, s -> s.op("Clip", s.x(12), s.none(), s.positive()));
    table.add(
        "Where", 9, s -> s.op("Where", s.op("Less", s.x(2, 3), s.real(0)), s.x(3), s.x(2, 1)));
    table.add(
        "Cast to an integer", 7, s -> s.op("Cast to=11", s.op("Cast to=7", s.x(5))).mul(s.x(5)));
    table.add("CastLike", 15, s -> s.op("CastLike", s.x(4), s.x(2)));
    table.add(
        "CastLike to an integer",
        15,
        s -> s.op("Cast to=11", s.op("CastLike", s.x(4), s.ints(1)).add(s.ints(1))));
    table.add(
        "Dropout in training",
        12,
        s -> s.op("Dropout seed=3", s.x(20), s.real(0.3), s.truth(true)));
    table.add(
        "Dropout at its default ratio",
        12,
        s -> s.op("Dropout seed=4", s.x(20), s.none(), s.truth(true)));
    table.add(
        "Dropout switched off", 12, s -> s.op("Dropout", s.x(20), s.real(0.3), s.truth(false)));
    table.add(
        "SeededDropout",
        7,
        s -> s.op("ai.rondo::SeededDropout stream=1", s.x(20), s.real(0.3), s.integer(5)));
  }

  private static void reductions(RuleCases table) {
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
      table.add(op, 7, s -> s.axes(op + " keepdims=" + s.pick("0", "1"), s.x(2, 3, 4), 2, 0));
      table.add(op + " of all", 7, s -> s.op(op + " keepdims=" + s.pick("0", "1"), s.x(2, 3)));
      table.add(op + " from the end", 11, s -> s.axes(op + " keepdims=0", s.x(2, 3, 4), -2));
      table.add(
          op + " of no axes",
          18,
          s -> s.axes(op + " keepdims=0 noop_with_empty_axes=" + s.pick("0", "1"), s.x(2, 3)));
    }
    table.add(
        "ReduceProd with zeros",
        7,
        s ->
            s.axes(
                "ReduceProd",
                s.given(Tensor.of(new double[] {0, 2, 3, 0, 0, 5, 1, 2, 3}, 3, 3)),
                1));
    table.add(
        "CumSum",
        11,
        s ->
            s.op(
                "CumSum exclusive=" + s.pick("0", "1") + " reverse=" + s.pick("0", "1"),
                s.x(3, 4),
                s.integer(-1)));
    for (String mode : List.of("", " exclusive=1", " reverse=1", " exclusive=1 reverse=1")) {
      double[] withZeros = {1, 2, 3, 4, 2, 0, 3, 5, 0, 2, 0, 3, 0, 0, 0, 7};
      table.add(
          "CumProd" + mode,
          26,
          s -> s.op("CumProd" + mode, s.given(Tensor.of(withZeros, 4, 4)), s.integer(-1)));
    }
    table.add("TopK by attribute", 7, 9, s -> s.op("TopK k=2", 2, s.x(3, 5)).get(0));
    table.add(
        "TopK",
        10,
        s -> s.op("TopK axis=0" + s.since(11, "largest=0"), 2, s.x(5, 3), s.ints(2)).get(0));
    for (String op : List.of("NegativeLogLikelihoodLoss", "SoftmaxCrossEntropyLoss")) {
      for (String reduction : List.of("mean", "sum", "none")) {
        String text = op + " reduction=" + reduction;
        table.add(text, 12, s -> s.op(text, s.x(5, 3), s.indices(3, 5)));
        table.add(
            text + " weighted",
            12,
            s -> s.op(text + " ignore_index=1", s.x(4, 3, 4), s.indices(3, 4, 4), s.positive(3)));
      }
    }
    table.many(
        "loss and log_prob",
        12,
        s -> s.op("SoftmaxCrossEntropyLoss", 2, s.x(5, 3), s.indices(3, 5)));
    table.add(
        "log_prob alone",
        12,
        s -> s.op("SoftmaxCrossEntropyLoss", 2, s.x(5, 3), s.indices(3, 5), s.positive(3)).get(1));
  }
}
