package ai.rondo.benchmark;

import ai.rondo.SessionOptions;
import ai.rondo.benchmark.Row.Trait;
import ai.rondo.conformance.CrossCheck;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Every row of the table that is a duel. */
final class Rows {
  static final String ONNXRUNTIME = "onnxruntime";
  static final String PINNED = "pinned onnxruntime";

  private final List<Row> rows = new ArrayList<>();

  private Rows() {}

  /**
   * Lists the rows.
   *
   * @param models folders of backend-test cases with commas between them, or {@code ""}
   * @param python a Python with torch and numpy, or {@code ""}
   */
  static List<Row> all(String models, String python) {
    Rows all = new Rows();
    all.layers();
    all.oddSizes();
    all.int8(new Layer("LSTM", 100, 1, 256));
    all.int8(new Layer("LSTM", 100, 16, 128));
    all.rows.addAll(ModelRows.of(models));
    Layer batch = new Layer("LSTM", 100, 16, 128);
    all.rows.add(
        new Row(
            "plain/" + batch.id(),
            batch.title() + ", without the vector module",
            ONNXRUNTIME,
            () -> new Work(batch).againstOnnxRuntime(),
            Trait.NO_VECTOR_MODULE));
    if (!python.isEmpty()) {
      for (String cell : List.of("LSTM", "GRU", "RNN")) {
        all.training(new Layer(cell, 50, 8, 64), python);
        all.training(new Layer(cell, 100, 32, 256), python);
      }
    }
    all.threads(new Layer("LSTM", 100, 1, 256));
    all.threads(new Layer("LSTM", 100, 1, 256, 2));
    all.threads(new Layer("LSTM", 64, 32, 512));
    all.rows.add(
        new Row(
            "stream/silence",
            "LSTM stream step, H 128, after long silence",
            "the same on noise",
            () -> new Duel(StreamStep.afterSilence(), StreamStep.onNoise())));
    return all.rows;
  }

  private void layers() {
    layer("layer", new Layer("LSTM", 1, 1, 32));
    for (String cell : List.of("LSTM", "GRU")) {
      layer("layer", new Layer(cell, 1, 1, 128));
      layer("layer", new Layer(cell, 100, 1, 64));
      layer("layer", new Layer(cell, 100, 1, 256));
      layer("layer", new Layer(cell, 100, 16, 128));
      layer("layer", new Layer(cell, 64, 32, 512));
    }
    float16(new Layer("LSTM", 100, 1, 512));
    layer("layer", new Layer("RNN", 100, 1, 64));
    layer("layer", new Layer("RNN", 100, 16, 128));
    layer("layer", new Layer("SRU", 100, 1, 256));
  }

  /** Neighbours of the sizes above that no vector width divides. */
  private void oddSizes() {
    layer("odd", new Layer("LSTM", 1, 1, 33));
    layer("odd", new Layer("GRU", 1, 1, 125));
    layer("odd", new Layer("LSTM", 100, 1, 67));
    layer("odd", new Layer("GRU", 100, 1, 250));
    layer("odd", new Layer("GRU", 100, 17, 131));
    layer("odd", new Layer("LSTM", 64, 31, 500));
    layer("odd", new Layer("RNN", 100, 15, 123));
    layer("odd", new Layer("SRU", 100, 1, 251));
  }

  /**
   * A single step is mostly the cost of a call, so it is compared with onnxruntime's cheapest kind
   * of call.
   */
  private void layer(String group, Layer layer) {
    String id = group + "/" + layer.id();
    if (layer.steps() == 1) {
      rows.add(new Row(id, layer.title(), PINNED, () -> new Work(layer).againstPinned()));
    } else {
      String against = layer.cell().equals("SRU") ? ONNXRUNTIME + ", portable form" : ONNXRUNTIME;
      rows.add(new Row(id, layer.title(), against, () -> new Work(layer).againstOnnxRuntime()));
    }
  }

  /** Both sides get floats that float16 holds exactly, so that their answers can be compared. */
  private void float16(Layer layer) {
    rows.add(
        new Row(
            "float16/" + layer.id(),
            layer.title() + ", float16 weights",
            ONNXRUNTIME,
            () -> {
              Map<String, Tensor> weights = layer.weights();
              weights.replaceAll(
                  (name, weight) -> weight.cast(ElementType.FLOAT16).cast(ElementType.FLOAT));
              SessionOptions options = Work.ONE_THREAD.withFloat16Weights(true);
              return new Work(
                      layer.model(weights), layer.inputs(), options, CrossCheck.DEFAULT_TOLERANCE)
                  .againstOnnxRuntime();
            },
            Trait.NATIVE_ONLY));
  }

  private void int8(Layer layer) {
    String work = layer.title() + ", int8";
    rows.add(
        new Row(
            "int8/" + layer.id(),
            work,
            ONNXRUNTIME,
            () -> Work.quantized(layer).againstOnnxRuntime()));
    rows.add(
        new Row(
            "int8/float-" + layer.id(),
            work,
            "Rondo in float",
            () -> new Duel(Work.quantized(layer).rondo(), new Work(layer).rondo())));
  }

  private void training(Layer layer, String python) {
    rows.add(
        new Row(
            "training/" + layer.id(),
            layer.title() + ", forward and backward",
            "PyTorch",
            Set.of(),
            TorchProcess.repeats(layer),
            () -> TorchProcess.duel(layer, python)));
  }

  private void threads(Layer layer) {
    rows.add(
        new Row(
            "threads/rondo-" + layer.id(),
            layer.title() + ", Rondo on 2 threads",
            "Rondo on 1",
            () -> {
              Work work = new Work(layer);
              return new Duel(work.with(Work.ONE_THREAD.withThreads(2)).rondo(), work.rondo());
            }));
    rows.add(
        new Row(
            "threads/onnxruntime-" + layer.id(),
            layer.title() + ", onnxruntime on 2 threads",
            "onnxruntime on 1",
            () -> {
              Work work = new Work(layer);
              return new Duel(work.onnxruntime(2), work.onnxruntime(1));
            },
            Trait.NATIVE_ONLY));
  }
}
