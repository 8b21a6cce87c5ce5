package ai.rondo.internal.ops.signal;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.operator.Buffer;
import ai.rondo.internal.operator.Call;
import ai.rondo.internal.operator.InputChecks;
import ai.rondo.internal.operator.NodeDefinition;
import ai.rondo.internal.operator.Operator;
import ai.rondo.internal.operator.Step;
import ai.rondo.internal.ops.signal.LineTransform.Line;
import org.jspecify.annotations.Nullable;

/**
 * STFT, and its gradient. It takes a signal [N, L, 1] or [N, L, 2], or a real one [N, L] as PyTorch
 * writes it, and gives [N, frames, bins, 2].
 */
public final class Stft {
  private static final int STEP = 1;
  private static final int WINDOW = 2;
  private static final int LENGTH = 3;
  private static final int GRADIENT = 4;

  private final Buffer signal;
  private final @Nullable Buffer window;
  private final Line frame;
  private final Line spectrum;
  private final int hop;
  private final int frames;
  private final int[] outputShape;

  private Stft(Call call, boolean onesided) {
    signal = call.input(0);
    int parts = signal.rank() == 3 ? signal.dim(2) : signal.rank() == 2 ? 1 : 0;
    signal.check("signal", parts == 1 || parts == 2, "[N,L,1], [N,L,2] or [N,L]");
    long length = call.has(WINDOW) ? call.input(WINDOW).size() : signal.dim(1);
    length = call.has(LENGTH) ? InputChecks.integer(call, LENGTH, "frame_length") : length;
    long step = InputChecks.integer(call, STEP, "frame_step");
    if (length < 1 || length > signal.dim(1) || step < 1) {
      throw new InvalidDataException(
          String.format(
              "frames of %s samples every %s do not suit the signal %s: expected both to be at"
                  + " least 1, and the signal to hold a whole frame",
              length, step, signal));
    }
    int n = (int) length;
    window = call.has(WINDOW) ? InputChecks.shaped("window", call.input(WINDOW), n) : null;
    hop = (int) Math.min(step, signal.dim(1));
    frames = (signal.dim(1) - n) / hop + 1;
    frame = new Line(n, parts, parts);
    spectrum = new Line(onesided ? n / 2 + 1 : n, 2, 2);
    outputShape = new int[] {signal.dim(0), frames, spectrum.count(), 2};
  }

  public static Operator forward(NodeDefinition node) {
    boolean onesided = node.attributes().getFlag("onesided");
    return call -> new Stft(call, onesided).prepareForward(call);
  }

  /** {@code ai.rondo::STFTGrad}: takes the inputs of STFT and then dY, and gives theirs. */
  public static Operator gradient(NodeDefinition node) {
    boolean onesided = node.attributes().getFlag("onesided");
    return call -> new Stft(call, onesided).prepareGradient(call);
  }

  private Step prepareForward(Call call) {
    Buffer y = call.output(0, signal.type(), outputShape);
    LineTransform transform = new LineTransform(call, frame.count(), false, frame);
    int lines = signal.dim(0) * frames;
    call.flops(lines * transform.flops());
    return () -> {
      for (int line = 0; line < lines; line++) {
        transform.load(signal, start(line), window);
        transform.run();
        transform.store(y, 2 * line * spectrum.count(), spectrum, 1, null);
      }
    };
  }

  private Step prepareGradient(Call call) {
    Buffer dy = InputChecks.shaped("dY", call.input(GRADIENT), outputShape);
    Buffer dSignal = call.output(0, signal.type(), signal.shape());
    Buffer dWindow = call.output(1, signal.type(), frame.count());
    LineTransform transform = new LineTransform(call, frame.count(), true, spectrum);
    int lines = signal.dim(0) * frames;
    call.flops(lines * transform.flops());
    return () -> {
      dSignal.clear();
      dWindow.clear();
      for (int line = 0; line < lines; line++) {
        transform.load(dy, 2 * line * spectrum.count(), null);
        transform.run();
        for (int j = 0, at = start(line); j < frame.count(); j++) {
          for (int part = 0; part < frame.parts(); part++, at++) {
            double slope = transform.result(j, part);
            dSignal.add(at, slope * (window == null ? 1 : window.get(j)));
            dWindow.add(j, slope * signal.get(at));
          }
        }
      }
    };
  }

  /** Returns where a frame starts in the signal, counting the frames of all rows in turn. */
  private int start(int line) {
    return (line / frames * signal.dim(1) + line % frames * hop) * frame.parts();
  }
}
