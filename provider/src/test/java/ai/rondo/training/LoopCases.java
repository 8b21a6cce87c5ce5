package ai.rondo.training;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/** Loops and scans. Each is a small recurrent cell over a sequence [T,2], in another disguise. */
final class LoopCases {
  private static final int STEPS = 4;

  /** Writes a body from its inputs, and returns its outputs. */
  interface Body extends BiFunction<GraphBuilder, List<Wire>, List<Wire>> {}

  private LoopCases() {}

  static void addTo(RuleCases cases) {
    cases.many("Loop with captured weights", 7, s -> cell(s, STEPS, LoopCases::picked));
    cases.many("Loop of no trips", 7, s -> cell(s, 0, LoopCases::picked).subList(0, 1));
    cases.many("Loop that slices its input", 13, s -> cell(s, STEPS, LoopCases::sliced));
    cases.many("Loop that picks in branches", 7, s -> cell(s, STEPS, LoopCases::branched));
    cases.many("Loop around a loop", 7, s -> cell(s, STEPS, LoopCases::nested));
    cases.many("Loop that stops on its data", 7, LoopCases::stopping);
    cases.many("Loop that passes weights on", 7, LoopCases::passing);
    cases.many("Loop whose state grows", 7, LoopCases::growing);
    cases.many("Loop that appends to a sequence", 11, s -> appending(s, false));
    cases.many("Loop that reads what it appends", 11, s -> appending(s, true));
    cases.many("Loop that joins its results", 7, s -> collecting(s, STEPS, "Concat"));
    cases.many("Loop that overwrites its results", 11, s -> collecting(s, STEPS, "ScatterND"));
    cases.many("Scan along any axis, either way", 9, LoopCases::scanning);
  }

  /** Gives the input of one step, from a sequence and the step's number. */
  interface Pick {
    Wire step(GraphBuilder in, Wire sequence, Wire number);
  }

  static Wire picked(GraphBuilder in, Wire sequence, Wire number) {
    return in.op("Gather", sequence, number);
  }

  /** As PyTorch writes {@code x[:][t]}. */
  static Wire sliced(GraphBuilder in, Wire sequence, Wire number) {
    return picked(in, in.op("Slice", sequence, in.ints(0), in.ints(Long.MAX_VALUE)), number);
  }

  static Wire branched(GraphBuilder in, Wire sequence, Wire number) {
    return Sketch.choose(
        in,
        in.op("Cast", Map.of("to", Attribute.of(ElementType.BOOL.onnxCode())), number),
        then -> picked(then, sequence, number).tanh(),
        otherwise ->
            picked(otherwise, otherwise.op("Transpose", sequence).transpose(1, 0), number));
  }

  /** The inner loop makes from none to three trips. */
  static Wire nested(GraphBuilder in, Wire sequence, Wire number) {
    Wire four = in.constant("four", Tensor.of(new long[] {4}));
    Wire count = number.sub(number.div(four).mul(four));
    Body body =
        (inner, v) -> List.of(v.get(1), v.get(2).mul(picked(inner, sequence, number)).tanh());
    return loop(in, count, body, 1, picked(in, sequence, number)).get(0);
  }

  /** Returns the last state and all states of h = tanh(h · w + x[t]) over so many steps. */
  static List<Wire> cell(Sketch s, int trips, Pick pick) {
    Wire x = s.x(Math.max(trips, 1), 2);
    Wire w = s.x(2, 2);
    Body body =
        (in, v) -> {
          Wire h = v.get(2).matMul(w).add(pick.step(in, x, v.get(0))).tanh();
          return List.of(v.get(1), h, h);
        };
    return loop(s.graph, s.integer(trips), body, 2, s.x(2));
  }

  private static List<Wire> stopping(Sketch s) {
    Wire rate = s.positive();
    Body body =
        (in, v) -> {
          Wire sum = v.get(2).add(v.get(2).sigmoid().mul(rate));
          return List.of(sum.apply("Less", s.real(5)), sum, sum.mul(sum));
        };
    return loop(s.graph, s.none(), body, 2, s.positive());
  }

  /** The weights and the input go round as Keras has them, and two states change places. */
  private static List<Wire> passing(Sketch s) {
    Body body =
        (in, v) -> {
          Wire h = v.get(4).matMul(v.get(2)).add(picked(in, v.get(3), v.get(0))).tanh();
          return List.of(v.get(1), v.get(2), v.get(3), v.get(5), h);
        };
    Wire zeros = s.constant(Tensor.zeros(ElementType.DOUBLE, 2));
    List<Wire> last =
        loop(s.graph, s.integer(STEPS), body, 4, s.x(2, 2), s.x(STEPS, 2), s.x(2), zeros);
    return List.of(last.get(0), last.get(2));
  }

  private static List<Wire> growing(Sketch s) {
    Body body =
        (in, v) ->
            List.of(
                v.get(1),
                v.get(2).apply("Concat", Map.of("axis", Attribute.of(0)), v.get(2).tanh()));
    return loop(s.graph, s.integer(3), body, 1, s.x(1));
  }

  private static List<Wire> appending(Sketch s, boolean readsLast) {
    Wire steps = s.op("SplitToSequence", s.x(STEPS, 2));
    Wire gain = s.x(2);
    Body body =
        (in, v) -> {
          Wire factor = readsLast ? v.get(2).apply("SequenceAt", s.integer(-1)) : gain;
          Wire item = in.op("SequenceAt", steps, v.get(0)).mul(factor).tanh();
          return List.of(v.get(1), v.get(2).apply("SequenceInsert", item));
        };
    Wire start = s.op("SequenceConstruct", s.x(1, 2));
    Wire all = loop(s.graph, s.integer(STEPS), body, 1, start).get(0);
    return List.of(s.op("ConcatFromSequence axis=0", all));
  }

  /** Each trip puts its state in front of the earlier ones, or into row t / 2 of a buffer. */
  static List<Wire> collecting(Sketch s, int trips, String writer) {
    Wire w = s.x(2, 2);
    Body body =
        (in, v) -> {
          Wire h = v.get(2).matMul(w).tanh();
          Wire all =
              writer.equals("Concat")
                  ? h.apply(writer, Map.of("axis", Attribute.of(0)), v.get(3))
                  : v.get(3).apply(writer, v.get(0).div(s.integer(2)).reshape(1, 1), h);
          return List.of(v.get(1), h, all);
        };
    return loop(s.graph, s.integer(trips), body, 2, s.x(1, 2), s.x(trips, 2)).subList(1, 2);
  }

  private static List<Wire> scanning(Sketch s) {
    Wire w = s.x(2, 2);
    Body body =
        (in, v) -> {
          Wire h = v.get(0).matMul(w).add(v.get(1)).tanh().mul(v.get(2));
          return List.of(h, h, v.get(1).mul(v.get(0)));
        };
    Map<String, Attribute> attributes =
        Map.of(
            "body", graph(s.graph, 3, body),
            "num_scan_inputs", Attribute.of(2),
            "scan_input_axes", Attribute.ints(1, 0),
            "scan_input_directions", Attribute.ints(0, 1),
            "scan_output_axes", Attribute.ints(0, 1),
            "scan_output_directions", Attribute.ints(1, 0));
    return s.graph.op("Scan", attributes, 3, List.of(s.x(2), s.x(2, STEPS), s.x(STEPS, 2)));
  }

  /** Adds a Loop whose body takes its number, its condition and the carried values. */
  static List<Wire> loop(GraphBuilder in, Wire trips, Body body, int outputs, Wire... carried) {
    List<Wire> operands = new ArrayList<>(List.of(trips, in.wire("")));
    operands.addAll(List.of(carried));
    return in.op("Loop", Map.of("body", graph(in, operands.size(), body)), outputs, operands);
  }

  static Attribute graph(GraphBuilder outer, int inputCount, Body body) {
    GraphBuilder in = outer.subgraph("body");
    List<Wire> inputs = new ArrayList<>();
    while (inputs.size() < inputCount) {
      inputs.add(in.input(ValueInfo.undeclared(in.freshName("in"))));
    }
    body.apply(in, inputs).forEach(y -> in.output(y, ValueInfo.undeclared(in.freshName("out"))));
    return Attribute.of(in.build());
  }
}
