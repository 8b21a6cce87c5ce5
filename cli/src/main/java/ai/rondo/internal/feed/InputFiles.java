package ai.rondo.internal.feed;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.csv.CsvOptions;
import ai.rondo.internal.csv.CsvTable;
import ai.rondo.internal.tensor.Casts;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.io.TensorFiles;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import ai.rondo.tensor.Value;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Reads inputs from {@code .npy}, {@code .pb} and CSV files.
 *
 * @param csv how to read CSV
 * @param notes is told of every conversion
 */
public record InputFiles(CsvOptions csv, Consumer<String> notes) {
  /** Returns whether a file's name marks it as a table of text. */
  public static boolean isCsv(Path file) {
    return file.toString().toLowerCase(Locale.ROOT).matches("(?s).*\\.(csv|tsv|txt)");
  }

  /**
   * Reads a file as an input's declared type.
   *
   * @param shape the shape to give the values, in place of the file's own
   */
  public Value read(Path file, ValueInfo input, Optional<int[]> shape) {
    if (!(input.type() instanceof ValueType.OfTensor declared)) {
      if (shape.isPresent()) {
        throw new InvalidDataException(
            "input "
                + input
                + " is not declared as a tensor, so "
                + file
                + " cannot be given a shape");
      }
      return TensorFiles.read(file, input.type());
    }
    boolean text = isCsv(file);
    Tensor found = text ? CsvTable.read(file, csv, notes).values() : TensorFiles.read(file);
    try {
      Tensor shaped =
          found.reshape(
              shape.orElseGet(
                  () -> text ? TableShapes.fit(found.shape(), declared) : found.shape()));
      Tensor converted = convert(shaped, declared.elementType());
      if (text) {
        notes.accept(file + ": read as " + converted + " for input \"" + input.name() + "\"");
      } else if (converted.type() != found.type()) {
        notes.accept(
            file
                + ": converted from "
                + found.type()
                + " to "
                + converted.type()
                + " for input \""
                + input.name()
                + "\"");
      }
      return converted;
    } catch (InvalidDataException e) {
      throw new InvalidDataException(
          file
              + " does not fit input \""
              + input.name()
              + "\" ("
              + declared
              + "): "
              + e.getMessage(),
          e);
    }
  }

  /** Converts a tensor. Rounding to a floating-point type is the only loss that it allows. */
  public static Tensor convert(Tensor tensor, ElementType type) {
    if (tensor.type() == type) {
      return tensor;
    }
    if (tensor.type() == ElementType.STRING || type == ElementType.STRING) {
      throw new InvalidDataException("it holds " + tensor.type() + ", expected " + type);
    }
    Tensor converted = tensor.cast(type);
    Object before = DenseTensor.from(tensor).array();
    Object after = DenseTensor.from(converted).array();
    for (int i = 0; i < tensor.size(); i++) {
      double was = Storage.get(tensor.type(), before, i);
      double is = Storage.get(type, after, i);
      if (type.isFloatingPoint() ? Double.isFinite(was) != Double.isFinite(is) : was != is) {
        throw new InvalidDataException(
            "element "
                + i
                + " is "
                + Casts.describe(tensor, i)
                + ", which "
                + type
                + " cannot hold");
      }
    }
    return converted;
  }
}
