package ai.rondo.internal.weights;

import ai.rondo.error.InvalidDataException;
import ai.rondo.tensor.Tensor;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** An open file of named tensors, each of which is decoded only when it is asked for. */
public interface WeightFile extends AutoCloseable {
  /** Opens a file, from which tensors that need at most {@code maxBytes} of memory may be read. */
  static WeightFile open(Path path, long maxBytes) {
    Allowance memory = new Allowance(maxBytes);
    return switch (FileKind.of(path)) {
      case SAFETENSORS -> Safetensors.open(path, memory);
      case TORCH_ARCHIVE -> Archive.open(path, memory, archive -> TorchFile.of(archive, memory));
      case TORCH_STREAM -> TorchFile.ofStream(path, memory);
      case NUMPY_ARCHIVE -> Archive.open(path, memory, archive -> new NpzFile(archive, memory));
      case KERAS_ARCHIVE, HDF5 ->
          throw new InvalidDataException(
              path + " is a Keras or HDF5 file, expected a state dict; KerasImporter reads those");
      case OTHER ->
          throw FileKind.unexpected(path, "a file that PyTorch, safetensors, NumPy or Keras saved");
    };
  }

  /** Returns the names of the tensors. */
  Set<String> names();

  /**
   * Returns whether the names are in the order of the dict that was saved. For a state dict, that
   * is the order in which the network made its modules.
   */
  default boolean isInSavedOrder() {
    return false;
  }

  /**
   * Returns the start of a name that leads to the dict which holds the tensor, such as {@code
   * model.} in a checkpoint. It is empty for the outermost dict.
   */
  default String container(String name) {
    return "";
  }

  /** Returns the shape that the file claims for one of its {@linkplain #names tensors}. */
  List<Long> shape(String name);

  /** Reads one of the file's {@linkplain #names tensors}, of any floating-point type, as float. */
  Tensor floats(String name);

  /** Returns the file's free-form keys and values. */
  default Map<String, String> metadata() {
    return Map.of();
  }

  @Override
  void close();
}
