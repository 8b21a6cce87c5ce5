package ai.rondo.benchmark;

import static ai.rondo.benchmark.Row.Trait.NATIVE_ONLY;
import static ai.rondo.benchmark.Row.Trait.NO_VECTOR_MODULE;

import ai.rondo.benchmark.Row.Trait;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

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
    ModelRows.addTo(all, models);
    Layer batch = new Layer("LSTM", 100, 16, 128);
    String plain = batch.title() + ", without the vector module";
    all.add("plain/" + batch.id(), plain, ONNXRUNTIME, () -> new Work(batch), NO_VECTOR_MODULE);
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
    return all.rows;
  }

  /**
   * Adds a row that times Rondo against onnxruntime. That is called with pinned tensors if the row
   * is against {@link #PINNED}, and in both ways if the row has the trait {@code PINNED_TOO}.
   */
  void add(String id, String title, String against, Supplier<Work> work, Trait... traits) {
    Function<Work, Duel> duel =
        List.of(traits).contains(Trait.PINNED_TOO)
            ? Work::againstBoth
            : against.equals(PINNED) ? Work::againstPinned : Work::againstOnnxRuntime;
    addDuel(id, title, against, () -> duel.apply(work.get()), traits);
  }

  void addDuel(String id, String title, String against, Supplier<Duel> duel, Trait... traits) {
    rows.add(new Row(id, title, against, Set.of(traits), 1, duel));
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
    add(group + "/" + layer.id(), layer.title(), against, () -> new Work(layer));
  }

  private void float16(Layer layer) {
    String title = layer.title() + ", float16 weights";
    add("float16/" + layer.id(), title, ONNXRUNTIME, () -> Work.float16(layer), NATIVE_ONLY);
  }

  private void int8(Layer layer) {
    String title = layer.title() + ", int8";
    add("int8/" + layer.id(), title, ONNXRUNTIME, () -> Work.quantized(layer));
    addDuel(
        "int8/float-" + layer.id(),
        title,
        "Rondo in float",
        () -> new Duel(Work.quantized(layer).rondo(), new Work(layer).rondo()));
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
