package ai.rondo.benchmark;

import static ai.rondo.benchmark.Row.Trait.NATIVE_ONLY;
import static ai.rondo.benchmark.Row.Trait.NO_VECTOR_MODULE;

import ai.rondo.benchmark.Row.Trait;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** Every row of the table that is a duel. */
final class Rows {
  static final String ONNXRUNTIME = "onnxruntime";
  static final String PINNED = "pinned onnxruntime";
  static final String OPENVINO = "OpenVINO";

  private final List<Row> rows = new ArrayList<>();
  private final String openVino;

  private Rows(String openVino) {
    this.openVino = openVino;
  }

  /**
   * Lists the rows.
   *
   * @param models folders of backend-test cases with commas between them, or {@code ""}
   * @param python a Python with torch and numpy, or {@code ""}
   * @param openVino the folder of OpenVINO's libraries, or {@code ""}
   */
  static List<Row> all(String models, String python, String openVino) {
    Rows all = new Rows(openVino);
    all.layers();
    all.oddSizes();
    all.int8(new Layer("LSTM", 100, 1, 256));
    all.int8(new Layer("LSTM", 100, 16, 128));
    all.int8Streams(new Layer("LSTM", 1, 32, 128));
    all.int8Streams(new Layer("LSTM", 1, 32, 256));
    ModelRows.addTo(all, models);
    Layer batch = new Layer("LSTM", 100, 16, 128);
    String plain = batch.title() + ", without the vector module";
    all.add(
        "plain/" + batch.id(),
        plain,
        List.of(ONNXRUNTIME),
        () -> new Work(batch),
        NO_VECTOR_MODULE);
    if (!python.isEmpty()) {
      for (String cell : List.of("LSTM", "GRU", "RNN")) {
        all.training(new Layer(cell, 50, 8, 64), python);
        all.training(new Layer(cell, 100, 32, 256), python);
      }
    }
    all.threads(new Layer("LSTM", 100, 1, 256));
    all.threads(new Layer("LSTM", 100, 1, 256, 2));
    all.threads(new Layer("LSTM", 64, 32, 512));
    all.addDuel(
        "stream/silence",
        "LSTM stream step, H 128, after long silence",
        "the same on noise",
        () -> new Duel(StreamStep.afterSilence(), new StreamStep()));
    all.rows.addAll(ProviderRows.rows(models));
    all.rows.addAll(new PrecisionRows(models, openVino).rows());
    return all.rows;
  }

  /** Lists the rows that take each model through {@code run}, a stream and {@code stepAll}. */
  static List<Row> ofModels(String models, String openVino) {
    Rows all = new Rows(openVino);
    ModelRows.addEveryWay(all, models);
    return all.rows;
  }

  /** Adds a row that times Rondo against some ways to call onnxruntime, and against OpenVINO. */
  void add(String id, String title, List<String> against, Supplier<Work> work, Trait... traits) {
    List<String> all = new ArrayList<>(against);
    if (!openVino.isEmpty()) {
      all.add(OPENVINO);
    }
    rows.add(Row.of(id, title, all, rivals -> work.get().against(rivals, openVino), traits));
  }

  void addDuel(String id, String title, String against, Supplier<Duel> duel, Trait... traits) {
    rows.add(Row.of(id, title, List.of(against), rivals -> duel.get(), traits));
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
    String whole = layer.cell().equals("SRU") ? ONNXRUNTIME + ", portable form" : ONNXRUNTIME;
    String against = layer.steps() == 1 ? PINNED : whole;
    add(group + "/" + layer.id(), layer.title(), List.of(against), () -> new Work(layer));
  }

  private void float16(Layer layer) {
    String title = layer.title() + ", float16 weights";
    add(
        "float16/" + layer.id(),
        title,
        List.of(ONNXRUNTIME),
        () -> Work.float16(layer),
        NATIVE_ONLY);
  }

  private void int8(Layer layer) {
    String title = layer.title() + ", int8";
    addDuel(
        "int8/" + layer.id(),
        title,
        ONNXRUNTIME,
        () -> Work.quantized(layer).against(List.of(ONNXRUNTIME), ""));
    addDuel(
        "int8/float-" + layer.id(),
        title,
        "Rondo in float",
        () -> new Duel(Work.quantized(layer).rondo(), new Work(layer).rondo()));
  }

  private void int8Streams(Layer batch) {
    addDuel(
        "int8/together-" + batch.id(),
        batch.title() + ", int8, " + batch.batch() + " streams with stepAll",
        PINNED + ", as one batch",
        () -> Streams.againstQuantizedBatch(batch));
  }

  private void training(Layer layer, String python) {
    rows.add(
        new Row(
            "training/" + layer.id(),
            layer.title() + ", forward and backward",
            List.of("PyTorch"),
            Set.of(),
            TorchProcess.repeats(layer),
            rivals -> TorchProcess.duel(layer, python)));
  }

  private void threads(Layer layer) {
    addDuel(
        "threads/rondo-" + layer.id(),
        layer.title() + ", Rondo on 2 threads",
        "Rondo on 1",
        () -> new Work(layer).onTwoThreadsAndOne(Work::rondo));
    addDuel(
        "threads/onnxruntime-" + layer.id(),
        layer.title() + ", onnxruntime on 2 threads",
        "onnxruntime on 1",
        () -> new Work(layer).onTwoThreadsAndOne(Work::onnxruntime),
        NATIVE_ONLY);
  }
}
