package ai.rondo.internal.fit;

import ai.rondo.internal.tensor.Shapes;

/**
 * Where a batch of sequences has its samples, its steps and its columns, among three axes.
 *
 * @param batch the axis of the samples
 * @param time the axis of the steps
 */
record SequenceAxes(int batch, int time) {
  /** A cell of one sample of a batch. */
  interface Source {
    /** Returns where the cell's value lies in some flat array. */
    int place(int sample, int step, int column);
  }

  int[] shape(int samples, int steps, int columns) {
    int[] shape = {columns, columns, columns};
    shape[batch] = samples;
    shape[time] = steps;
    return shape;
  }

  /** Returns each element's place in the source, for a batch of a {@link #shape}. */
  int[] places(int[] shape, Source source) {
    int column = 3 - batch - time;
    int[] strides = Shapes.strides(shape);
    int[] places = new int[Shapes.size(shape)];
    for (int sample = 0; sample < shape[batch]; sample++) {
      for (int step = 0; step < shape[time]; step++) {
        for (int i = 0; i < shape[column]; i++) {
          places[sample * strides[batch] + step * strides[time] + i * strides[column]] =
              source.place(sample, step, i);
        }
      }
    }
    return places;
  }
}
