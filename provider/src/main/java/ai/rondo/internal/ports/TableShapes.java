package ai.rondo.internal.ports;

import ai.rondo.error.InvalidDataException;
import ai.rondo.graph.Dimension;
import ai.rondo.internal.graph.Inputs;
import ai.rondo.internal.tensor.Shapes;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Works out which shape a table of rows and columns stands for. */
public final class TableShapes {
  private TableShapes() {}

  /** Returns whether each row of a table is a sample of the batch, and not a step in time. */
  public static boolean rowsAreSamples(int columns, Port port) {
    List<Dimension> declared = port.dimensions();
    return port.isOpenBatch(0)
        && declared.size() <= 2
        && (declared.size() == 1 || columns > 1 || declared.get(1).size() == 1);
  }

  /** Returns whether a port leaves nothing open but, beside other axes, its batch. */
  public static boolean isFixedButForBatch(Port port) {
    List<Dimension> shape = port.dimensions();
    return IntStream.range(0, shape.size())
        .allMatch(
            axis ->
                shape.get(axis).isFixed()
                    || (port.isOpenBatch(axis)
                        && shape.stream().anyMatch(size -> size.size() > 1)));
  }

  /** Fits a table to an output. Labels lack its axis of classes, and keep the table's own shape. */
  public static int[] fitTarget(int[] table, Port output) {
    try {
      return fit(table, output);
    } catch (InvalidDataException e) {
      return table[1] == 1 ? new int[] {table[0]} : table;
    }
  }

  /**
   * Puts the columns on the last axis and the rows on the others. A single row or column is just a
   * list of values, and may fill any axis. The batch is 1 unless no other axis is open.
   */
  public static int[] fit(int[] table, Port port) {
    List<Dimension> declared = Inputs.declaredShape(port.declared());
    if (declared == null) {
      return table;
    }
    int last = declared.size() - 1;
    int[] shape =
        declared.stream().mapToInt(d -> d.isFixed() ? Shapes.dimension(d.size()) : 1).toArray();
    List<Integer> open =
        new ArrayList<>(
            IntStream.rangeClosed(0, last)
                .filter(axis -> !declared.get(axis).isFixed())
                .boxed()
                .toList());
    boolean fixedWidth = last >= 0 && declared.get(last).isFixed();
    boolean list = table[0] == 1 || table[1] == 1;
    if (!list && last > 0 && open.remove(Integer.valueOf(last))) {
      shape[last] = table[1];
    }
    int size = Shapes.size(table);
    int settled = Shapes.size(shape);
    boolean columnsFit = list || (last > 0 && shape[last] == table[1]);
    // A lone column under a wider last axis is more likely a wrong choice of columns than a flat
    // list.
    boolean loneColumn = list && fixedWidth && shape[last] != table[1];
    // Columns that are taken for steps mean that the table is the wrong way round for this input.
    boolean turned = !list && last > 1 && port.timeAxis() == last;
    boolean exact = open.isEmpty() || loneColumn || turned;
    if (!columnsFit || settled == 0 || size % settled != 0 || (exact && size != settled)) {
      throw new InvalidDataException("it has " + table[0] + " rows and " + table[1] + " columns");
    }
    if (size == settled) {
      return shape;
    }
    List<Integer> notBatch = open.stream().filter(axis -> axis != port.batchAxis()).toList();
    List<Integer> takers =
        open.contains(port.timeAxis())
            ? List.of(port.timeAxis())
            : notBatch.isEmpty() ? open : notBatch;
    if (takers.size() > 1) {
      throw new InvalidDataException("its " + table[0] + " rows could fill more than one axis");
    }
    shape[takers.get(0)] = size / settled;
    return shape;
  }
}
