package ai.rondo.audio;

/** A source of samples that is read from start to end. */
interface Samples {
  /**
   * Stores up to {@code length} samples and returns their number, which is less only at the end.
   */
  int read(float[] samples, int offset, int length);
}
