package ai.rondo.released;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.graph.Attribute;
import ai.rondo.graph.Extras;
import ai.rondo.graph.GraphBuilder;
import ai.rondo.graph.LocalFunction;
import ai.rondo.graph.Model;
import ai.rondo.graph.Node;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.Wire;
import ai.rondo.io.ModelFiles;
import ai.rondo.io.TensorFiles;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.Gradients;
import ai.rondo.training.Loss;
import ai.rondo.training.Optimizer;
import ai.rondo.training.Trainer;
import ai.rondo.training.TrainingOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;

/**
 * Writes the files that {@link ReleasedFilesTest} opens. It uses only the API of 0.1.0, so run it
 * on a release's jars: {@code java -cp 'lib/*' ReleasedFiles.java FOLDER}.
 */
final class ReleasedFiles {
  /** The models that are streamed: by hidden state for the first, and by declared pairs. */
  static final List<String> STREAMS = List.of("layers", "types", "learner", "function");

  static final TrainingOptions TRAINING =
      TrainingOptions.of(Loss.meanSquaredError(), Optimizer.adamW(0.01, 0.1))
          .withAccumulation(2)
          .withCarriedState();

  /**
   * Release 0.1.0 froze only the bias for this pattern; later ones freeze the module's matrix too.
   */
  static final TrainingOptions FREEZING =
      TrainingOptions.of(Loss.meanSquaredError(), Optimizer.adam(0.05)).withFrozen(List.of("fc.*"));

  private static final int OPSET = 17;

  private ReleasedFiles() {}

  public static void main(String[] args) throws IOException {
    Path folder = Files.createDirectories(Path.of(args[0]));
    List<Model> models = List.of(layers(), types(), learner(), function());
    for (int i = 0; i < models.size(); i++) {
      String name = STREAMS.get(i);
      ModelFiles.write(models.get(i), folder.resolve(name + ".onnx"));
      SessionStream stream = stream(folder.resolve(name + ".onnx"));
      stream.step(chunk(0));
      stream.step(chunk(1));
      Files.write(folder.resolve(name + ".snapshot"), stream.snapshot());
      TensorFiles.write(stream.step(chunk(2)).get("y"), folder.resolve(name + ".npy"));
    }

    Trainer trainer = Trainer.of(ModelFiles.read(folder.resolve("layers.onnx")), TRAINING);
    losses(trainer, 0, 3);
    trainer.saveCheckpoint(folder.resolve("layers.checkpoint"));
    TensorFiles.write(losses(trainer, 3, 7), folder.resolve("losses.npy"));

    ModelFiles.write(shared(), folder.resolve("shared.onnx"));
    trainer = Trainer.of(shared(), FREEZING);
    losses(trainer, 0, 3);
    trainer.saveCheckpoint(folder.resolve("shared.checkpoint"));
    TensorFiles.write(losses(trainer, 3, 7), folder.resolve("shared.npy"));

    Path gradients = folder.resolve("gradients.onnx");
    ModelFiles.write(Gradients.of(layers(), List.of("y"), List.of("x", "v")).model(), gradients);
    TensorFiles.write(gradient(gradients), folder.resolve("gradients.npy"));
  }

  /** Opens a stream that feeds each output {@code S_out} back to {@code S}, if there is any. */
  static SessionStream stream(Path model) {
    Session session = Session.open(model);
    Map<String, String> pairs =
        session.outputs().stream()
            .map(ValueInfo::name)
            .filter(name -> name.endsWith("_out"))
            .collect(Collectors.toMap(name -> name, name -> name.replace("_out", "")));
    return pairs.isEmpty() ? session.stream() : session.stream(pairs);
  }

  static Map<String, Tensor> chunk(int seed) {
    return Map.of("x", noise(seed, 3, 1, 2));
  }

  static Tensor losses(Trainer trainer, int from, int to) {
    double[] losses = new double[to - from];
    Arrays.setAll(losses, i -> trainer.step(chunk(from + i), noise(50 + from + i, 3, 1, 2)));
    return Tensor.of(losses, losses.length);
  }

  static Tensor gradient(Path model) {
    Map<String, Tensor> inputs = new HashMap<>(chunk(0));
    inputs.put("seed_y", noise(1, 3, 1, 2));
    return Session.open(model).run(inputs).get("grad_v");
  }

  /** One layer of each recurrent kind, the first under a weight normalisation. */
  private static Model layers() {
    GraphBuilder graph = new GraphBuilder("layers", OPSET);
    Map<String, Attribute> size = Map.of("hidden_size", Attribute.of(2));
    Wire w =
        graph
            .constant("v", noise(1, 1, 8, 2))
            .apply(
                "ai.rondo::WeightNorm",
                Map.of("axis", Attribute.of(1)),
                graph.constant("g", noise(2, 8)));
    Wire y = input(graph).apply("LSTM", size, w, graph.constant("r", noise(3, 1, 8, 2))).squeeze(1);
    y =
        y.apply(
                "GRU",
                size,
                graph.constant("w", noise(4, 1, 6, 2)),
                graph.constant("r", noise(5, 1, 6, 2)))
            .squeeze(1);
    y =
        y.apply(
                "RNN",
                size,
                graph.constant("w", noise(6, 1, 2, 2)),
                graph.constant("r", noise(7, 1, 2, 2)))
            .squeeze(1);
    y = y.apply("ai.rondo::SRU", size, graph.constant("w", noise(8, 1, 6, 2))).squeeze(1);
    graph.output(y, ValueInfo.tensor("y", ElementType.FLOAT, "T", "1", "2"));
    return graph.buildModel();
  }

  /** Equal copies of a matrix, a zero bias that two layers share, and a module to freeze. */
  private static Model shared() {
    GraphBuilder graph = new GraphBuilder("shared", OPSET);
    Wire first = graph.constant("first", Tensor.zeros(ElementType.FLOAT, 2));
    Wire second = first.apply("Identity");
    Wire y = input(graph).matMul(graph.constant("w", noise(1, 2, 2))).add(first).tanh();
    y = y.matMul(graph.constant("copy", noise(1, 2, 2))).add(second);
    List<String> operands = List.of(y.name(), graph.constant("renamed", noise(2, 2, 2)).name());
    y = graph.add(Node.of("MatMul", operands, List.of("product")).withName("/fc/MatMul")).get(0);
    graph.output(y.add(graph.constant("fc.bias", noise(3, 2))), ValueInfo.undeclared("y"));
    return graph.buildModel();
  }

  /** A state and a weight of every element type. */
  private static Model types() {
    GraphBuilder graph = new GraphBuilder("types", OPSET);
    Wire y = input(graph);
    for (String name :
        List.of("FLOAT", "DOUBLE", "FLOAT16", "INT8", "UINT8", "INT32", "INT64", "BOOL")) {
      ElementType type = ElementType.valueOf(name);
      Wire step = graph.constant("step", Tensor.of(new long[] {-3, 100}, 2).cast(type));
      Wire next =
          graph
              .input(ValueInfo.tensor(name, type, "2"))
              .apply(type == ElementType.BOOL ? "Xor" : "Add", step);
      graph.output(next, ValueInfo.tensor(name + "_out", type, "2"));
      y = y.add(next.apply("Cast", Map.of("to", Attribute.of(ElementType.FLOAT.onnxCode()))));
    }
    graph.output(y, ValueInfo.undeclared("y"));
    return graph.buildModel();
  }

  /** A weight that is a state, and follows the gradient that a Gradient node gives. */
  private static Model learner() {
    GraphBuilder graph = new GraphBuilder("learner", OPSET);
    Wire x = input(graph);
    Wire w = graph.input(ValueInfo.tensor("w", ElementType.FLOAT, "2"));
    Wire y = x.add(w).tanh();
    Map<String, Attribute> by =
        Map.of("xs", Attribute.texts("w"), "zs", Attribute.texts("x"), "y", Attribute.of(y.name()));
    graph.output(y, ValueInfo.undeclared("y"));
    graph.output(
        w.sub(w.apply("ai.onnx.preview.training::Gradient", by, x)),
        ValueInfo.tensor("w_out", ElementType.FLOAT, "2"));
    return graph.buildModel();
  }

  /** A function that has the name of an operator which 0.1.0 lacks. */
  private static Model function() {
    GraphBuilder graph = new GraphBuilder("function", OPSET);
    Wire sum =
        graph.input(ValueInfo.tensor("sum", ElementType.FLOAT, "3", "1", "2")).add(input(graph));
    graph.output(sum.apply("com.microsoft::QuickGelu"), ValueInfo.undeclared("y"));
    graph.output(sum, ValueInfo.tensor("sum_out", ElementType.FLOAT, "3", "1", "2"));
    List<Node> body =
        List.of(
            Node.of("Sigmoid", List.of("in"), List.of("gate")),
            Node.of("Mul", List.of("in", "gate"), List.of("out")));
    LocalFunction function =
        new LocalFunction(
            "com.microsoft",
            "QuickGelu",
            "",
            List.of("in"),
            List.of("out"),
            List.of(),
            Map.of(),
            body,
            Map.of("", OPSET),
            Extras.none());
    return graph.buildModel().withOpset("com.microsoft", 1).withFunctions(List.of(function));
  }

  private static Wire input(GraphBuilder graph) {
    return graph.input(ValueInfo.tensor("x", ElementType.FLOAT, "T", "1", "2"));
  }

  private static Tensor noise(int seed, int... shape) {
    int size = Arrays.stream(shape).reduce(1, Math::multiplyExact);
    return Tensor.of(new Random(seed).doubles(size, -1, 1).toArray(), shape)
        .cast(ElementType.FLOAT);
  }
}
