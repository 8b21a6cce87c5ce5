package ai.rondo.internal.feed;

import ai.rondo.data.CsvOptions;
import ai.rondo.data.Table;
import ai.rondo.data.Windowing;
import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.ValueInfo;
import ai.rondo.graph.ValueType;
import ai.rondo.internal.csv.StringTables;
import ai.rondo.internal.ports.Ports;
import ai.rondo.internal.ports.TableShapes;
import ai.rondo.internal.tensor.Tensors;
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
 * @param ports what the model's inputs and outputs mean
 * @param csv how to read CSV
 * @param notes is told of every conversion
 * @param windowing what the model sees of a series, if it is a forecasting model
 */
public record InputFiles(
    Ports ports, CsvOptions csv, Consumer<String> notes, Optional<Windowing> windowing) {
  /** Reads tables by their own columns. */
  public InputFiles(Ports ports, CsvOptions csv, Consumer<String> notes) {
    this(ports, csv, notes, Optional.empty());
  }

  /** Returns a table's one series as a forecasting model sees it, [rows, columns]. */
  public static Tensor series(Table table, Windowing own) {
    Windowing renamed = table.renamed(own);
    return renamed.inputOf(table.select(renamed).onlySeries());
  }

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
    Tensor found = text ? readTable(file, input, declared.elementType()) : TensorFiles.read(file);
    try {
      Tensor shaped =
          found.reshape(shape.orElseGet(() -> text ? fit(found.shape(), input) : found.shape()));
      Tensor converted = Tensors.convert(shaped, declared.elementType());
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

  /** Reads all samples of an input. */
  public Tensor readSamples(Path file, ValueInfo input) {
    if (read(file, input, Optional.empty()) instanceof Tensor array) {
      return array;
    }
    throw new InvalidDataException(
        "input " + input + " is no tensor, so it cannot be cut into batches");
  }

  /** Reads the target of an output. A table that doesn't take the output's shape keeps its own. */
  public Tensor readTarget(Path file, ValueInfo output) {
    if (!isCsv(file)) {
      return TensorFiles.read(file);
    }
    Tensor table = Table.read(file, csv).values();
    Tensor target = table.reshape(TableShapes.fitTarget(table.shape(), ports.of(output)));
    notes.accept(file + ": read as " + target + " for the target");
    return target;
  }

  /** Rows that are steps come in the order of their dates; those of a batch stay as they are. */
  private Tensor readTable(Path file, ValueInfo input, ElementType type) {
    if (type == ElementType.STRING) {
      return StringTables.read(file);
    }
    Table table = Table.read(file, csv);
    if (windowing.isPresent() && input.name().equals("input")) {
      return series(table, windowing.get());
    }
    return TableShapes.rowsAreSamples(table.columns().size(), ports.of(input))
        ? table.values()
        : table.valuesByDate();
  }

  private int[] fit(int[] table, ValueInfo input) {
    try {
      return TableShapes.fit(table, ports.of(input));
    } catch (InvalidDataException e) {
      throw new InvalidDataException(
          e.getMessage() + "; --columns chooses columns, and --shape states the shape", e);
    }
  }
}
