package ai.rondo.internal.ports;

import ai.rondo.graph.Dimension;
import ai.rondo.graph.ValueInfo;
import ai.rondo.internal.graph.Inputs;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * What one input or output of a model means.
 *
 * @param declared its name and type
 * @param batchAxis the axis of independent rows, or {@link #NONE}
 * @param timeAxis the axis of steps in time, or {@link #NONE}
 * @param isState whether it is an input that only gives recurrent nodes their initial state
 */
public record Port(ValueInfo declared, int batchAxis, int timeAxis, boolean isState) {
  /** In place of an axis that a port lacks, or that the model does not reveal. */
  public static final int NONE = -1;

  public String name() {
    return declared.name();
  }

  /** Returns the declared dimensions; none if the port declares no shape. */
  public List<Dimension> dimensions() {
    return Inputs.declaredAxes(declared);
  }

  /** Returns whether an axis is the batch, and takes any number of rows. */
  public boolean isOpenBatch(int axis) {
    return axis == batchAxis
        && axis != NONE
        && axis < dimensions().size()
        && !dimensions().get(axis).isFixed();
  }

  /** Returns whether the model's author has named the batch axis, so that it is no convention. */
  public boolean namesBatch() {
    return isOpenBatch(batchAxis) && PortNames.suggestsBatch(dimensions().get(batchAxis));
  }

  /**
   * Returns the axis along which an array for this port holds its samples. An array that is too
   * long for a fixed axis has them there, as 50 samples for an input {@code [1,T,4]} do.
   *
   * @param data the shape of all samples together, or no dimensions if there is no such array.
   *     Labels have one axis less than their output.
   */
  public int sampleAxis(int... data) {
    List<Dimension> shape = dimensions();
    int rank = data.length > 0 ? data.length : Math.max(shape.size(), batchAxis + 1);
    IntPredicate isDeclared = axis -> axis < shape.size();
    IntPredicate overfull =
        isDeclared.and(
            axis ->
                axis < data.length
                    && shape.get(axis).isFixed()
                    && data[axis] > shape.get(axis).size());
    return Ports.firstAxis(
            rank,
            axis -> isOpenBatch(axis) && (rank != shape.size() || namesBatch()),
            overfull,
            axis -> axis == batchAxis,
            isDeclared.and(axis -> axis != timeAxis && !shape.get(axis).isFixed()),
            isDeclared.and(axis -> shape.get(axis).size() == 1))
        .orElse(0);
  }

  /**
   * Returns the axis of steps for a table of some columns, among three axes. It is the one that is
   * not declared with the columns' number, or else the time axis, or else the earlier one.
   */
  public int stepAxis(int sampleAxis, int columns) {
    List<Dimension> shape = dimensions();
    IntPredicate free = axis -> axis != sampleAxis;
    IntPredicate fitsColumns = axis -> shape.size() == 3 && shape.get(axis).size() == columns;
    return Ports.firstAxis(
            3,
            free.and(axis -> !fitsColumns.test(axis) && fitsColumns.test(3 - sampleAxis - axis)),
            free.and(axis -> axis == timeAxis),
            free)
        .orElseThrow();
  }
}
