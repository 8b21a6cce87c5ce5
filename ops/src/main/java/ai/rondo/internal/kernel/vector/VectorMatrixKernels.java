package ai.rondo.internal.kernel.vector;

import static ai.rondo.internal.kernel.vector.Species.FLOATS;
import static ai.rondo.internal.kernel.vector.Species.LANES;
import static ai.rondo.internal.kernel.vector.Tiles.PANEL;

import ai.rondo.internal.kernel.MatrixKernels;
import ai.rondo.internal.kernel.Multiplier;
import ai.rondo.internal.kernel.PackedMatrix;
import ai.rondo.internal.kernel.Room;
import ai.rondo.internal.kernel.Scratch;
import ai.rondo.tensor.ElementType;
import jdk.incubator.vector.FloatVector;

/** The float product on the Vector API, with panels two vectors wide. */
final class VectorMatrixKernels extends MatrixKernels {
  VectorMatrixKernels() {
    super(ElementType.FLOAT, PANEL);
  }

  @Override
  public Multiplier multiplier(int rows, int columns, Scratch scratch) {
    return new VectorMultiplier(rows, scratch);
  }

  @Override
  protected PackedMatrix panels(Room room, int depth, int columns) {
    return new VectorPanels(room, depth, columns);
  }

  private static final class VectorPanels extends PackedMatrix {
    VectorPanels(Room room, int depth, int columns) {
      super(room, PANEL, depth, columns);
    }

    @Override
    protected void copyRows(Object source, int from, int depthStride, int count, int to) {
      if (count < PANEL) {
        super.copyRows(source, from, depthStride, count, to);
        return;
      }
      float[] b = (float[]) source;
      float[] panel = (float[]) array();
      for (int k = depth(); k > 0; k--, from += depthStride, to += PANEL) {
        FloatVector.fromArray(FLOATS, b, from).intoArray(panel, to);
        FloatVector.fromArray(FLOATS, b, from + LANES).intoArray(panel, to + LANES);
      }
    }
  }
}
