package ai.rondo.models;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Model;
import ai.rondo.internal.file.FileBytes;
import ai.rondo.internal.keras.Translation;
import ai.rondo.internal.keras.saved.KerasFile;
import ai.rondo.internal.weights.FileKind;
import java.nio.file.Path;
import java.util.List;

/**
 * Makes a model from a {@code .keras} or {@code .h5} file of Keras 2 or 3, which holds a Sequential
 * or functional model. The file says all there is to say, so there are no options.
 *
 * <p>The model is standard ONNX in float, with its axes in Keras's order. It takes any batch size
 * N, and any number of steps T unless a layer needs the declared one. An input that feeds an
 * Embedding is int64. A single input is named {@code input}, and a single output {@code output}.
 * Several keep their names from Keras.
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
    Translation translation = Translation.of(KerasFile.read(path, FileBytes.defaultLimit()));
    return new Result(translation.model(), translation.notes());
  }
}
