package ai.rondo.audio;

import ai.rondo.SessionStream;
import ai.rondo.StreamTiming;
import ai.rondo.internal.steps.FloatQueue;
import ai.rondo.internal.tensor.DenseTensor;
import ai.rondo.internal.tensor.Storage;
import ai.rondo.tensor.Tensor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One stream of the model, with the buffers that its steps read and write. */
final class Stepper {
  final SessionStream stream;
  final Map<String, Tensor> inputs;
  final Map<String, Tensor> outputs = new LinkedHashMap<>();

  /** The outputs, as a listener sees them. */
  final Map<String, Tensor> results = Collections.unmodifiableMap(outputs);

  /** The spectrum of the frame that is loaded, if the model takes spectra. */
  final float[] spectrum;

  private final Wiring wiring;
  private final DenseTensor input;

  /** The frame as floats, which is the input's own array unless that holds doubles. */
  private final float[] frame;

  private final @Nullable SpectrumForm form;
  private final List<Varying> varying = new ArrayList<>();

  /** An output whose number of frames differs from step to step, with a buffer for each number. */
  private record Varying(String name, int axis, List<Tensor> buffers) {
    Tensor withFrames(int frames) {
      for (int i = 0; i < buffers.size(); i++) {
        if (DenseTensor.from(buffers.get(i)).dims()[axis] == frames) {
          return buffers.get(i);
        }
      }
      int[] shape = buffers.get(0).shape();
      shape[axis] = frames;
      buffers.add(Tensor.zeros(buffers.get(0).type(), shape));
      return buffers.get(buffers.size() - 1);
    }
  }

  Stepper(Wiring wiring) {
    this.wiring = wiring;
    stream = wiring.steps.newStream();
    input = DenseTensor.from(Tensor.zeros(wiring.inputs.type(), wiring.shape));
    inputs = wiring.inputs.with(input);
    frame = input.array() instanceof float[] floats ? floats : new float[input.size()];
    spectrum = new float[wiring.stft == null ? 0 : 2 * wiring.stft.bins];
    form = wiring.stft == null ? null : SpectrumForm.of(wiring.shape, wiring.stft.bins);
    StreamTiming timing = wiring.steps.timing();
    wiring.example.forEach(
        (name, value) -> {
          Tensor buffer = Tensor.zeros(value.type(), value.shape());
          outputs.put(name, buffer);
          StreamTiming.Output timed = timing.outputs().get(name);
          if (timed != null && !timing.isImmediate()) {
            varying.add(new Varying(name, timed.axis(), new ArrayList<>(List.of(buffer))));
          }
        });
  }

  /** Readies the buffers for a step on the oldest samples, which stay in their queue. */
  void load(FloatQueue samples) {
    if (wiring.stft == null) {
      System.arraycopy(samples.array(), samples.first(), frame, 0, frame.length);
    } else {
      wiring.stft.analyse(samples.array(), samples.first(), spectrum);
      wiring.stft.layOut(spectrum, Objects.requireNonNull(form), frame);
    }
    if (input.array() instanceof double[] doubles) {
      for (int i = 0; i < doubles.length; i++) {
        doubles[i] = frame[i];
      }
    } else if (Storage.isHalf(input.type())) {
      Storage.narrow(input.type(), frame, frame.length);
    }
    for (int i = 0; i < varying.size(); i++) {
      Varying output = varying.get(i);
      outputs.put(
          output.name, output.withFrames(stream.framesReady(output.name, wiring.positions)));
    }
  }

  /** Steps on the frame that is loaded. */
  void step() {
    stream.step(inputs, outputs);
  }

  /** Returns whether a step may have any number of samples, and changes no result by that. */
  boolean takesShortFrames() {
    return !wiring.steps.timing().isImmediate()
        && wiring.stft == null
        && wiring.positions == frame.length;
  }

  /** Steps on a frame that is shorter than the others, and returns the results. */
  Map<String, Tensor> stepOn(float[] samples) {
    Tensor table = Tensor.wrap(samples, samples.length, 1);
    return wiring.steps.select(
        stream.step(wiring.inputs.with(table, wiring.inputs.shape(samples.length, 1))));
  }
}
