package ai.rondo.internal.cells;

import static ai.rondo.internal.cells.Unfit.require;

import ai.rondo.graph.Attribute;
import ai.rondo.graph.Wire;
import ai.rondo.internal.axes.Size;
import ai.rondo.internal.axes.Term;
import ai.rondo.tensor.ElementType;
import java.util.List;
import java.util.Map;

/**
 * Some columns of a value that has one row for each sequence of a batch, or a single row. Axes of
 * size 1 don't count, so [1,batch,H] is as good as [batch,H].
 *
 * @param axis for one step of a sequence, the axis of the steps; otherwise {@link #NONE}
 * @param step the position along that axis, or {@link #EACH} in a loop's body
 */
record Part(Term value, int axis, long step, int from, int width) implements Polynomial.Factor {
  static final int NONE = -1;
  static final long EACH = -1;

  /** No cell is wider, and a declared size must not decide how much memory a bias takes. */
  private static final int MAX_WIDTH = 1 << 20;

  /** Returns all of a value. */
  static Part of(Term value) {
    return new Part(value, NONE, 0, 0, 0).all();
  }

  /** Returns all columns, after checking that the value is made of rows. */
  Part all() {
    List<Size> shape = shape();
    require(!shape.isEmpty() && axis != shape.size());
    require(shape.subList(0, shape.size() - 1).stream().filter(size -> !size.is(1)).count() <= 1);
    long all = Scope.constant(shape.get(shape.size() - 1));
    require(all > 0 && all <= MAX_WIDTH);
    return columns(0, (int) all);
  }

  Part columns(int first, int count) {
    return new Part(value, axis, step, first, count);
  }

  /** Returns the same columns and step of an operand, whose axes line up from the last. */
  Part in(Term operand) {
    List<Size> shape = Scope.shape(operand);
    int moved = axis + shape.size() - Scope.shape(value).size();
    boolean stepped = isStep() && moved >= 0 && shape.get(moved).equals(value.size(axis));
    require(stepped || !isStep() || moved < 0 || shape.get(moved).is(1));
    return stepped ? at(operand, moved, step) : at(operand, NONE, 0);
  }

  /** Returns the same columns of a step of another value. */
  Part at(Term other, int otherAxis, long otherStep) {
    Part part = new Part(other, otherAxis, otherStep, from, width);
    require(part.all().width > 0);
    return part;
  }

  boolean isStep() {
    return axis != NONE;
  }

  /** Returns whether this is a whole value of the graph. */
  boolean isValue() {
    return !isStep() && equals(all());
  }

  /** Returns the shape of the value, or of one of its steps. */
  List<Size> shape() {
    return isStep() ? Scope.without(Scope.shape(value), axis) : Scope.shape(value);
  }

  Size rows() {
    List<Size> shape = shape();
    return shape.subList(0, shape.size() - 1).stream().reduce(Size.ONE, Size::times);
  }

  /** Takes these columns, with one axis for the rows, from a tensor with more axes in front. */
  Wire cut(Draft out, Wire whole, int leading) {
    Wire rows = Draft.withUnitAxes(whole, leading, shape(), List.of(rows(), Size.of(all().width)));
    return equals(all()) ? rows : out.slice(rows, leading + 1, from, (long) from + width);
  }

  /** Writes this part as [rows,width]. */
  Wire write(Draft out) {
    Wire whole = out.wire(value);
    if (isStep()) {
      require(step != EACH);
      Wire position = out.scalar((double) step, ElementType.INT64);
      whole = whole.apply("Gather", Map.of("axis", Attribute.of(axis)), position);
    }
    return cut(out, whole, 0);
  }
}
