package ai.rondo.fuzz;

import static ai.rondo.fuzz.Format.codec;
import static ai.rondo.fuzz.Format.noise;
import static ai.rondo.fuzz.Format.resource;
import static ai.rondo.fuzz.Format.write;
import static ai.rondo.fuzz.Verdict.attempt;

import ai.rondo.Session;
import ai.rondo.SessionStream;
import ai.rondo.graph.Model;
import ai.rondo.internal.file.FileBytes;
import ai.rondo.io.ModelFiles;
import ai.rondo.tensor.Tensor;
import ai.rondo.training.Loss;
import ai.rondo.training.Optimizer;
import ai.rondo.training.Trainer;
import ai.rondo.training.TrainingOptions;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;

/** The files that a session, a stream or a trainer opens. */
enum SessionFormat implements Format.Source {
  ONNX,
  SNAPSHOT,
  CHECKPOINT;

  /** An LSTM and a linear layer, from [T,N,5] to [T,N,2]. */
  private static final Model NETWORK = ModelFiles.read(resource("lstm.onnx"));

  private static final Map<String, Tensor> FRAME =
      Map.of(NETWORK.graph().inputs().get(0).name(), noise(1, 2, 5));

  @Override
  public Format in(Path folder) {
    return switch (this) {
      case ONNX -> onnx();
      case SNAPSHOT -> snapshot();
      case CHECKPOINT -> checkpoint(folder.resolve("checkpoint"));
    };
  }

  private static Format onnx() {
    List<Model> models = new ArrayList<>(Seeds.all().stream().map(Specimen::model).toList());
    // A model whose SRU nodes call functions of its own.
    models.add(ModelFiles.read(resource("functions.onnx")));
    // Has a value in every kind of field, those that Rondo only carries along too.
    models.addAll(
        Collections.nCopies(models.size() / 2, ModelFiles.read(resource("everything.onnx"))));
    Format files = codec(models, ModelFiles::read, ModelFiles::toBytes);
    // A sparse tensor becomes dense when it is read, so this sample is taken as it is.
    List<byte[]> samples = new ArrayList<>(files.samples());
    samples.addAll(Collections.nCopies(samples.size() / 10, resource("sparse.onnx")));
    return new Format(
        samples,
        bytes -> {
          attempt(() -> Session.open(bytes, Exercise.OPTIONS));
          return files.accepts().test(bytes);
        });
  }

  private static Format snapshot() {
    SessionStream stream = Session.open(NETWORK, Exercise.OPTIONS).stream();
    byte[] unused = stream.snapshot();
    stream.step(FRAME);
    return new Format(
        List.of(unused, stream.snapshot()),
        bytes ->
            attempt(
                    () -> {
                      stream.restore(sealed(bytes));
                      return stream.step(FRAME);
                    })
                .isPresent());
  }

  private static Format checkpoint(Path file) {
    Trainer trainer =
        Trainer.of(
            NETWORK,
            TrainingOptions.of(Loss.meanSquaredError(), Optimizer.adamW(0.01, 0.1))
                .withAccumulation(2)
                .withCarriedState()
                .withSessionOptions(Exercise.OPTIONS));
    Tensor target = noise(1, 2, 2);
    trainer.step(FRAME, target);
    trainer.saveCheckpoint(file, Map.of("epoch", Tensor.of(new int[] {1, -2, 3, 400, 5, 6}, 2, 3)));
    return new Format(
        List.of(FileBytes.read(file)),
        bytes ->
            attempt(
                    () -> {
                      trainer.restoreCheckpoint(write(file, sealed(bytes)));
                      return trainer.step(FRAME, target);
                    })
                .isPresent());
  }

  /** Ends a file with the right checksum, so that damage reaches the code behind that check. */
  private static byte[] sealed(byte[] bytes) {
    int end = bytes.length - Integer.BYTES;
    if (end < 0) {
      return bytes;
    }
    CRC32 crc = new CRC32();
    crc.update(bytes, 0, end);
    return ByteBuffer.wrap(bytes.clone()).putInt(end, (int) crc.getValue()).array();
  }
}
