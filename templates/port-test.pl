# Listens and sends as port-test.sh describes. It uses only what Debian's perl-base has.
use strict;
use IO::Select;
use IO::Socket::INET;

my ($nonce, $limit, $ports, $targets) = @ARGV;
$| = 1;
$SIG{PIPE} = 'IGNORE';
sub report { print "\@trial @_\n" or exit }

sub listen_on {
  my $open = IO::Select->new;
  my %accepts;
  for (split ' ', $ports) {
    my ($port, $protocol) = split '/';
    my @stream = $protocol eq 'tcp' ? (Listen => SOMAXCONN, ReuseAddr => 1) : ();
    my $socket = IO::Socket::INET->new(LocalPort => $port, Proto => $protocol, @stream) or next;
    $socket->blocking(0);
    $open->add($socket);
    $accepts{$socket} = $protocol eq 'tcp';
    report 'listening', $_;
  }
  report 'ready';
  sleep unless $open->count;
  while (1) {
    for my $socket ($open->can_read) {
      if ($accepts{$socket}) {
        while (my $peer = $socket->accept) { $open->add($peer) }
        next;
      }
      if (sysread $socket, my $text, 200) { report 'heard', $1 if $text =~ /$nonce (\d+)/ }
      elsif (!exists $accepts{$socket}) { $open->remove($socket) }
    }
  }
}

sub outcome { $!{ECONNREFUSED} ? 'refused' : 'unreachable' }

sub send_all {
  my (%pending, %resolved);
  for (split ' ', $targets) {
    my ($id, $name, $port, $protocol) = split '[,/]';
    my $address = ($resolved{$name} ||= [scalar inet_aton $name])->[0];
    if ($address) { $pending{$id} = [$protocol, pack_sockaddr_in $port, $address] }
    else { report 'tried', $id, 'unresolved' }
  }
  while (1) {
    my $connecting = IO::Select->new;
    for my $id (keys %pending) {
      my ($protocol, $place) = @{ $pending{$id} };
      my $socket = IO::Handle->new;
      socket $socket, AF_INET, $protocol eq 'tcp' ? SOCK_STREAM : SOCK_DGRAM, 0 or next;
      $socket->blocking(0);
      if ($protocol eq 'udp') { report 'tried', $id, send($socket, "\n$nonce $id\n", 0, $place) ? 'sent' : outcome }
      elsif (connect($socket, $place) or $!{EINPROGRESS}) { $connecting->add([$socket, $id]) }
      else { report 'tried', $id, outcome }
    }
    while (my @answered = $connecting->count ? $connecting->can_write(2) : ()) {
      for (@answered) {
        my ($socket, $id) = @$_;
        $connecting->remove($_);
        $! = unpack 'i', getsockopt $socket, SOL_SOCKET, SO_ERROR;
        if ($! + 0) { report 'tried', $id, outcome; next }
        syswrite $socket, "\n$nonce $id\n";
        delete $pending{$id};
        report 'tried', $id, 'connected';
      }
    }
    report 'tried', $_->[1], 'timeout' for $connecting->handles;
    report 'round';
    select undef, undef, undef, 0.25;
  }
}

my $child = fork;
exit 1 unless defined $child;
alarm $limit;
$child ? listen_on : send_all;
