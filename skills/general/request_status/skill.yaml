name: request_status
description: Say whether the last request here was carried out
examples:
  - did that go through?
  - did it work
  - has that been done yet
  - was it actually sent
  - what is the status of my request
  - was my request carried out
  - has that finished yet
  - did the email actually get sent
  - what is the status of my last request
cases:
  - is my last request finished
  - so did the restart happen or not
  - can you confirm that it completed
  - any result from what I asked earlier?
  - was that successful
  - 刚才那个成功了吗
effect: pure
access: { history: true }
