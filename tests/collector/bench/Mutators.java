/**
 * The JVM's side of collector_bench: mutators spin while the main thread asks for one concurrent cycle after another.
 * Arguments: mutators, cycles. It prints when it made each request. With no mutators it only sleeps, for two seconds.
 */
public class Mutators {
  static volatile boolean done;
  static volatile long sink;

  public static void main(String[] arguments) throws InterruptedException {
    int mutators = Integer.parseInt(arguments[0]);
    if (mutators == 0) {
      Thread.sleep(2000);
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
    long[] requests = new long[Integer.parseInt(arguments[1])];
    for (int i = 0; i < requests.length; i++) {
      Thread.sleep(1);
      requests[i] = System.nanoTime();
      System.gc();
    }
    done = true;
    for (long request : requests) System.out.println("request " + request);
  }
}
