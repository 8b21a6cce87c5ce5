package ai.rondo.models;

import ai.rondo.error.UnsupportedModelException;
import ai.rondo.graph.Model;
import ai.rondo.internal.cells.Cells;
import ai.rondo.internal.compile.ConstantFolder;
import ai.rondo.internal.portable.PortableForms;
import ai.rondo.internal.rewrite.DynamicQuantizer;
import ai.rondo.internal.rewrite.WeightNormFusion;
import ai.rondo.internal.stream.StateExposer;

/**
 * Rewrites of a model that keep what it computes. Each returns a new model with the same input and
 * output names, metadata and documentation strings.
 */
public final class Conversions {
  private Conversions() {}

  /**
   * Returns the model in standard ONNX, for any runtime: SRU and ProjectedLSTM become MatMul and
   * Scan, WeightNorm becomes ReduceL2, Div and Mul, and a recurrent node with {@code layout=1} gets
   * Transposes around it. A model with any of the three at opset 7 or 8 is raised to opset 9.
   *
   * @throws UnsupportedModelException if it has a node with no such form, such as {@code LSTMGrad}
   */
  public static Model portable(Model model) {
    return PortableForms.lower(model);
  }

  /**
   * Returns the model with its SRU, ProjectedLSTM and WeightNorm nodes kept, and their portable
   * forms added as model-local functions. Rondo runs its own kernels for them, and onnxruntime runs
   * the functions. Call this last, before writing such a model; forms from an earlier call are
   * replaced.
   */
  public static Model withPortableFunctions(Model model) {
    return PortableForms.attach(model);
  }

  /**
   * Returns the model with each ReduceL2, Div and Mul that PyTorch exports for weight normalisation
   * made one WeightNorm node. The shapes of the weight and its gains must be known, as they are for
   * initializers. The result has {@linkplain #withPortableFunctions portable functions}.
   */
  public static Model fuseWeightNorm(Model model) {
    return withPortableFunctions(WeightNormFusion.fuse(model));
  }

  /**
   * Returns the model with each standard cell that is unrolled, or written in a Loop or a Scan,
   * made one RNN, GRU or LSTM node. Model-local functions are then inlined. A model without such a
   * cell is returned as it is.
   *
   * @since 0.3.0
   */
  public static Model raiseCells(Model model) {
    Model raised = Cells.forFile(model);
    return raised.equals(model) ? model : withPortableFunctions(raised);
  }

  /**
   * Returns the model with whatever depends on constants alone computed, WeightNorm included, in
   * subgraphs too. Model-local functions are inlined, and what no output needs is dropped. A result
   * far larger than its inputs is left for the run.
   */
  public static Model foldConstants(Model model) {
    return withPortableFunctions(ConstantFolder.fold(model));
  }

  /**
   * Returns the model, {@linkplain #portable portable} and {@linkplain #foldConstants folded}, with
   * its float weights stored as bytes, which changes its results a little. LSTM, MatMul and Gemm
   * quantise their inputs as they run, with onnxruntime's operators; an embedding's rows are
   * widened as they are looked up; and the weights of GRU and RNN are widened at load.
   *
   * @throws UnsupportedModelException if the model has no portable form
   * @since 0.2.0
   */
  public static Model quantize(Model model) {
    return DynamicQuantizer.quantize(ConstantFolder.fold(portable(model)));
  }

  /**
   * Returns the model with the states of its forward recurrent nodes as further inputs and outputs,
   * so that any runtime can feed it a sequence in chunks. The K-th such node, from 0, gets the
   * input {@code state_h_K} and the output {@code state_h_K_out}, and likewise {@code state_c_K}.
   * Each is [1,N,H], or [N,1,H] for {@code layout=1}. The K-th node that pads time in front, as a
   * causal convolution does, gets {@code state_past_K} and, unless it pads with zeros, {@code
   * state_seen_K}. Start from zeros, and feed each output back.
   *
   * <p>A model with strides or look-ahead returns the frames that are ready. It also gets {@code
   * state_position}, and {@code state_end}, which the caller sets to 1 for the last chunk.
   *
   * @throws UnsupportedModelException naming the node, if the model cannot be streamed
   */
  public static Model exposeStates(Model model) {
    return withPortableFunctions(StateExposer.expose(model));
  }
}
