/**
 * The JVM's side of collector_bench: mutators spin while the main thread asks for one concurrent cycle after another.
 * Arguments: mutators, milliseconds. With no mutators it only sleeps. It prints when it made each request.
 */
public class Mutators {
  static volatile boolean done;
  static volatile long sink;

  public static void main(String[] arguments) throws InterruptedException {
    int mutators = Integer.parseInt(arguments[0]);
    long milliseconds = Long.parseLong(arguments[1]);
    if (mutators == 0) {
      Thread.sleep(milliseconds);
      return;
    }
    System.gc(); // Drops the source launcher's garbage, and starts the collector's threads.
    var started = new java.util.concurrent.CountDownLatch(mutators);
    for (int i = 0; i < mutators; i++) {
      new Thread(() -> {
        started.countDown();
        long value = 1;
        while (!done) value = value * 31 + 7;
        sink = value;
      }).start();
    }
    started.await();
    Thread.sleep(200); // Lets the loop be compiled.
    long[] requests = new long[100_000];
    int count = 0;
    for (long end = System.nanoTime() + milliseconds * 1_000_000; System.nanoTime() < end; ) {
      Thread.sleep(1);
      requests[count++] = System.nanoTime();
      System.gc();
    }
    done = true;
    for (int i = 0; i < count; i++) System.out.println("request " + requests[i]);
  }
}
