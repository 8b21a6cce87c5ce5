package ai.rondo.models;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Model;
import ai.rondo.internal.file.FileBytes;
import ai.rondo.internal.keras.KerasFile;
import ai.rondo.internal.keras.Network;
import ai.rondo.internal.weights.FileKind;
import java.nio.file.Path;
import java.util.List;

/**
 * Makes a model from a {@code .keras} or {@code .h5} file of Keras 2 or 3, whose layers form a
 * chain. The file says all there is to say, so there are no options.
 *
 * <p>The model is standard ONNX in float, for any batch size N and any number of steps T. Its input
 * is {@code input}: [N,T,F], or int64 tokens [N,T] before an Embedding. Its output is {@code
 * output}, with the batch first too.
 *
 * @since 0.2.0
 */
public final class KerasImporter {
  /** What was imported. */
  public static final class Result {
    private final Model model;
    private final List<String> notes;

    private Result(Model model, List<String> notes) {
      this.model = model;
      this.notes = notes;
    }

    /** Returns the model. Its description lists the layers. */
    public Model model() {
      return model;
    }

    /** Returns sentences for the user, such as which settings of training were left out. */
    public List<String> notes() {
      return notes;
    }
  }

  private KerasImporter() {}

  /** Returns whether a file is in one of Keras's two formats, whatever its name. */
  public static boolean recognizes(Path path) {
    FileKind kind = FileKind.of(path);
    return kind == FileKind.KERAS_ARCHIVE || kind == FileKind.HDF5;
  }

  /**
   * Reads a file.
   *
   * @throws InvalidDataException if the file is damaged, or holds weights alone
   * @throws UnsupportedModelException naming a layer or a setting that cannot be imported
   * @throws LimitExceededException if the file and its weights would take over half of the heap
   */
  public static Result read(Path path) {
    Network network = new Network(KerasFile.read(path, FileBytes.defaultLimit()));
    return new Result(network.write(), network.notes());
  }
}
