package ai.rondo.internal.kernel;

import ai.rondo.internal.tensor.Shapes;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.ElementType;

/** What the back ends' products have in common: they pack B into {@link Panels} of one width. */
public abstract class PanelKernels implements MatrixKernels {
  protected final ElementType type;
  protected final int width;

  protected PanelKernels(ElementType type, int width) {
    this.type = type;
    this.width = width;
  }

  @Override
  public final int columnUnit() {
    return width;
  }

  @Override
  public final long footprint(int depth, int columns) {
    return ((long) length(depth, columns) + Room.LINE) * Storage.of(type).bytes();
  }

  @Override
  public PackedMatrix constant(ElementType values, int depth, int columns) {
    return panels(lasting(length(depth, columns)), depth, columns);
  }

  @Override
  public final PackedMatrix temporary(int depth, int columns, Scratch scratch) {
    return panels(scratch.room(type, length(depth, columns)), depth, columns);
  }

  /** Lays a matrix out in its room. A back end may bring its own way of filling it. */
  protected Panels panels(Room room, int depth, int columns) {
    return new Panels(room, width, depth, columns);
  }

  /**
   * Returns memory that no workspace owns. It is aligned to cache lines if a row of a panel fills
   * one.
   */
  protected final Room lasting(int length) {
    return Slabs.allocate(type, length, width >= Room.LINE);
  }

  /** Returns the elements of a packed matrix. */
  protected final int length(int depth, int columns) {
    return Shapes.dimension((columns + width - 1L) / width * width * depth);
  }
}
