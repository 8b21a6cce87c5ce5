package ai.rondo.internal.operator;

import ai.rondo.internal.kernel.Scratch;
import ai.rondo.tensor.ElementType;
import ai.rondo.tensor.Tensor;
import org.jspecify.annotations.Nullable;

/**
 * Shows an operator other buffers than its node has, and passes its remaining requests on. It
 * offers no result in place, no late output and no subgraph, unless a subclass does.
 */
public abstract class ForwardingCall implements Call {
  protected final Call call;

  protected ForwardingCall(Call call) {
    this.call = call;
  }

  @Override
  public Buffer tensorOrSequence(int input) {
    return input(input);
  }

  @Override
  public @Nullable Buffer inPlace(int output, int input, int... shape) {
    return null;
  }

  @Override
  public Buffer lateOutput(int output) {
    throw new IllegalStateException("this call has no late outputs");
  }

  @Override
  public SubgraphRunner subgraph(String attribute) {
    throw new IllegalStateException("this call has no subgraphs");
  }

  @Override
  public void useBackEnd() {
    call.useBackEnd();
  }

  @Override
  public void useBackEndToMove() {
    call.useBackEndToMove();
  }

  @Override
  public int inputCount() {
    return call.inputCount();
  }

  @Override
  public boolean has(int input) {
    return call.has(input);
  }

  @Override
  public boolean isSequence(int input) {
    return call.isSequence(input);
  }

  @Override
  public Tensor valueOf(int input) {
    return call.valueOf(input);
  }

  @Override
  public boolean isFixed(int input) {
    return call.isFixed(input);
  }

  @Override
  public void readsShapesOnly() {
    call.readsShapesOnly();
  }

  @Override
  public boolean wants(int output) {
    return call.wants(output);
  }

  @Override
  public Buffer scratch(ElementType type, int... shape) {
    return call.scratch(type, shape);
  }

  @Override
  public Scratch backEndScratch() {
    return call.backEndScratch();
  }

  @Override
  public Buffer retained(ElementType type, int... shape) {
    return call.retained(type, shape);
  }

  @Override
  public void flops(long count) {
    call.flops(count);
  }

  @Override
  public RunContext context() {
    return call.context();
  }
}
