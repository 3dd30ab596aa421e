# An invented group of hotels, written by a model that had not seen the code. Its labels are model-labelled.
# In `calls`, a value that begins with ~ is a pattern, and @1 is tomorrow.
skills:
  - name: booking_get
    group: desk
    effect: read
    description: Show one booking
    input:
      type: object
      required: [booking]
      properties:
        booking: { type: string, description: the booking reference, pattern: "^BK-\\d{5}$" }
    examples:
      - { text: show BK-10001, args: { booking: BK-10001 } }
      - { text: details of booking BK-22010, args: { booking: BK-22010 } }
      - { text: who is BK-30555 for, args: { booking: BK-30555 } }
  - name: guest_find
    group: desk
    effect: read
    description: Find a guest and their booking by name
    input:
      type: object
      required: [name]
      properties:
        name: { type: string, description: the guest's name }
    examples:
      - { text: find guest John Miller, args: { name: John Miller } }
      - { text: do we have a booking for Sato, args: { name: Sato } }
      - { text: look up Maria Lopez, args: { name: Maria Lopez } }
  - name: arrivals_list
    group: desk
    effect: read
    description: List who arrives at a hotel on a day
    input:
      type: object
      required: [hotel]
      properties:
        hotel: { type: string, enum: [harbour, old_town, lakeside], aliases: { harbor: harbour } }
        date: { type: string, description: today if left out, format: date }
    examples:
      - { text: arrivals at harbour, args: { hotel: harbour } }
      - { text: who checks in at lakeside on 2027-02-01, args: { hotel: lakeside, date: 2027-02-01 } }
      - { text: old town arrival list, args: { hotel: old_town } }
  - name: booking_create
    group: desk
    effect: write
    description: Make a new booking
    input:
      type: object
      required: [guest, hotel, room_type, arrival]
      properties:
        guest: { type: string, description: the guest's name }
        hotel: { type: string, enum: [harbour, old_town, lakeside], aliases: { harbor: harbour } }
        room_type: { type: string, enum: [single, double, twin, family, junior suite] }
        arrival: { type: string, description: the first night, format: date }
        nights: { type: integer, description: how many nights, minimum: 1, default: 1 }
    examples:
      - {
          text: "book a double at harbour for John Miller on 2027-02-01, 2 nights",
          args: { guest: John Miller, hotel: harbour, room_type: double, arrival: 2027-02-01, nights: 2 },
        }
      - {
          text: "new booking: Sato, single, lakeside, 2027-03-09",
          args: { guest: Sato, hotel: lakeside, room_type: single, arrival: 2027-03-09 },
        }
      - {
          text: reserve an old town twin for Maria Lopez from 2027-05-20 for 4 nights,
          args: { guest: Maria Lopez, hotel: old_town, room_type: twin, arrival: 2027-05-20, nights: 4 },
        }
  - name: booking_cancel
    group: desk
    effect: risky
    description: Cancel a booking
    input:
      type: object
      required: [booking]
      properties:
        booking: { type: string, description: the booking reference, pattern: "^BK-\\d{5}$" }
        waive_fee: { type: boolean, description: do not charge the cancellation fee, default: false }
    examples:
      - { text: cancel BK-10001, args: { booking: BK-10001 } }
      - { text: cancel booking BK-22010 and waive the fee, args: { booking: BK-22010, waive_fee: true } }
      - { text: "BK-30555 is not coming, cancel", args: { booking: BK-30555 } }
  - name: room_move
    group: desk
    effect: write
    description: Move a guest from one room to another
    input:
      type: object
      required: [from, to]
      properties:
        from: { type: integer, description: the room they are in, minimum: 100, maximum: 699 }
        to: { type: integer, description: the new room, minimum: 100, maximum: 699 }
    examples:
      - { text: move 101 to 105, args: { from: 101, to: 105 } }
      - { text: room change from 310 to 402, args: { from: 310, to: 402 } }
      - { text: put the guest in 220 into 226, args: { from: 220, to: 226 } }
  - name: late_checkout
    group: desk
    effect: write
    description: Give a room a late checkout
    input:
      type: object
      required: [room, hours]
      properties:
        room: { type: integer, description: the room number, minimum: 100, maximum: 699 }
        hours: { type: integer, description: how many extra hours, minimum: 1, maximum: 8 }
    examples:
      - { text: "late checkout for 101, 2 hours", args: { room: 101, hours: 2 } }
      - { text: let room 310 stay 3 hours longer, args: { room: 310, hours: 3 } }
      - { text: extend checkout of 220 by 1h, args: { room: 220, hours: 1 } }
  - name: bill_get
    group: desk
    effect: read
    description: Show a room's bill
    input:
      type: object
      required: [room]
      properties:
        room: { type: integer, description: the room number, minimum: 100, maximum: 699 }
    examples:
      - { text: bill for 101, args: { room: 101 } }
      - { text: what does room 310 owe, args: { room: 310 } }
      - { text: show the folio of 220, args: { room: 220 } }
  - name: charge_add
    group: desk
    effect: risky
    description: Put a charge on a room's bill
    input:
      type: object
      required: [room, item, amount]
      properties:
        room: { type: integer, description: the room number, minimum: 100, maximum: 699 }
        item:
          { type: string, enum: [minibar, parking, laundry, spa, room_service, pet_fee], aliases: { garage: parking } }
        amount: { type: number, description: in euros }
    examples:
      - { text: charge 101 12 for minibar, args: { room: 101, item: minibar, amount: 12 } }
      - { text: add €18 parking to room 310, args: { room: 310, item: parking, amount: 18 } }
      - { text: post room service 42.50 on 220, args: { room: 220, item: room_service, amount: 42.5 } }
  - name: guest_refund
    group: desk
    effect: risky
    description: Refund money on a booking
    input:
      type: object
      required: [booking, amount]
      properties:
        booking: { type: string, description: the booking reference, pattern: "^BK-\\d{5}$" }
        amount: { type: number, description: in euros }
        reason: { type: string, description: why }
    examples:
      - { text: refund 50 on BK-10001, args: { booking: BK-10001, amount: 50 } }
      - { text: refund BK-22010 €30 because of noise, args: { booking: BK-22010, amount: 30, reason: noise } }
      - { text: pay back 99.90 for BK-30555, args: { booking: BK-30555, amount: 99.9 } }
  - name: invoice_send
    group: desk
    effect: write
    description: E-mail a booking's invoice
    input:
      type: object
      required: [booking, email]
      properties:
        booking: { type: string, description: the booking reference, pattern: "^BK-\\d{5}$" }
        email: { type: string, description: where to send it, format: email }
    examples:
      - { text: send the invoice for BK-10001 to a@example.com, args: { booking: BK-10001, email: a@example.com } }
      - { text: email b@example.com the BK-22010 invoice, args: { booking: BK-22010, email: b@example.com } }
      - { text: BK-30555 receipt to c@example.com, args: { booking: BK-30555, email: c@example.com } }
  - name: room_status
    group: rooms
    effect: read
    description: Say whether a room is clean, dirty, occupied or out of order
    input:
      type: object
      required: [room]
      properties:
        room: { type: integer, description: the room number, minimum: 100, maximum: 699 }
    examples:
      - { text: is 101 ready, args: { room: 101 } }
      - { text: status of room 310, args: { room: 310 } }
      - { text: has 220 been cleaned, args: { room: 220 } }
  - name: room_mark
    group: rooms
    effect: write
    description: Set a room's housekeeping state
    input:
      type: object
      required: [room, state]
      properties:
        room: { type: integer, description: the room number, minimum: 100, maximum: 699 }
        state: { type: string, enum: [clean, dirty, inspected, out_of_order], aliases: { ooo: out_of_order } }
    examples:
      - { text: mark 101 clean, args: { room: 101, state: clean } }
      - { text: set room 310 to out of order, args: { room: 310, state: out_of_order } }
      - { text: 220 is inspected, args: { room: 220, state: inspected } }
  - name: cleaning_assign
    group: rooms
    effect: write
    description: Give rooms to a housekeeper to clean
    input:
      type: object
      required: [rooms, housekeeper]
      properties:
        rooms:
          {
            type: array,
            items: { type: integer, description: the room number, minimum: 100, maximum: 699 },
            description: the room numbers,
          }
        housekeeper: { type: string, description: their name }
    examples:
      - { text: assign 101 and 102 to Rosa, args: { rooms: [101, 102], housekeeper: Rosa } }
      - { text: "Milan cleans 310, 311, 312", args: { rooms: [310, 311, 312], housekeeper: Milan } }
      - { text: give room 220 to Ana Petrova, args: { rooms: [220], housekeeper: Ana Petrova } }
  - name: amenity_send
    group: rooms
    effect: write
    description: Have things brought to a room
    input:
      type: object
      required: [room, items]
      properties:
        room: { type: integer, description: the room number, minimum: 100, maximum: 699 }
        items: { type: array, items: { type: string, enum: [towels, pillows, blanket, baby cot, iron, bathrobe] } }
    examples:
      - { text: send towels to 101, args: { room: 101, items: [towels] } }
      - { text: room 310 needs pillows and a blanket, args: { room: 310, items: [pillows, blanket] } }
      - { text: bring a baby cot to 220, args: { room: 220, items: [baby cot] } }
  - name: repair_report
    group: rooms
    effect: write
    description: Report something broken in a room
    input:
      type: object
      required: [room, problem]
      properties:
        room: { type: integer, description: the room number, minimum: 100, maximum: 699 }
        problem: { type: string, description: what is wrong }
        urgency: { type: string, enum: [low, normal, urgent], default: normal }
    examples:
      - { text: "report for 101: tap is dripping", args: { room: 101, problem: tap is dripping } }
      - { text: "urgent repair in 310, no power", args: { room: 310, problem: no power, urgency: urgent } }
      - { text: log a broken lamp in room 220, args: { room: 220, problem: broken lamp } }
  - name: repair_list
    group: rooms
    effect: read
    description: List the open maintenance jobs
    input:
      type: object
      required: []
      properties:
        hotel: { type: string, enum: [harbour, old_town, lakeside], aliases: { harbor: harbour } }
    examples:
      - { text: open repairs, args: {} }
      - { text: maintenance jobs at lakeside, args: { hotel: lakeside } }
      - { text: what is broken at harbour, args: { hotel: harbour } }
  - name: repair_close
    group: rooms
    effect: write
    description: Close a maintenance job
    input:
      type: object
      required: [id]
      properties:
        id: { type: string, description: the maintenance job, pattern: ^MT-\d+$ }
    examples:
      - { text: close MT-1, args: { id: MT-1 } }
      - { text: MT-22 is fixed, args: { id: MT-22 } }
      - { text: mark job MT-30 as done, args: { id: MT-30 } }
  - name: availability_get
    group: revenue
    effect: read
    description: Show the free rooms and their rates for a night
    input:
      type: object
      required: [hotel]
      properties:
        hotel: { type: string, enum: [harbour, old_town, lakeside], aliases: { harbor: harbour } }
        date: { type: string, description: tonight if left out, format: date }
        room_type: { type: string, enum: [single, double, twin, family, junior suite] }
    examples:
      - { text: free rooms at harbour, args: { hotel: harbour } }
      - { text: any doubles at lakeside on 2027-02-01, args: { hotel: lakeside, room_type: double, date: 2027-02-01 } }
      - { text: what does a single cost at old town, args: { hotel: old_town, room_type: single } }
  - name: rate_set
    group: revenue
    effect: risky
    description: Set the price of a room type for a night
    input:
      type: object
      required: [hotel, room_type, date, price]
      properties:
        hotel: { type: string, enum: [harbour, old_town, lakeside], aliases: { harbor: harbour } }
        room_type: { type: string, enum: [single, double, twin, family, junior suite] }
        date: { type: string, description: the night, format: date }
        price: { type: number, description: in euros }
    examples:
      - {
          text: set harbour doubles to 150 on 2027-02-01,
          args: { hotel: harbour, room_type: double, date: 2027-02-01, price: 150 },
        }
      - {
          text: lakeside single rate €89 for 2027-03-09,
          args: { hotel: lakeside, room_type: single, date: 2027-03-09, price: 89 },
        }
      - {
          text: price the old town junior suite at 260 on 2027-05-20,
          args: { hotel: old_town, room_type: junior suite, date: 2027-05-20, price: 260 },
        }
  - name: channel_set
    group: revenue
    effect: risky
    description: Open or close a sales channel for a hotel
    input:
      type: object
      required: [hotel, channel, open]
      properties:
        hotel: { type: string, enum: [harbour, old_town, lakeside], aliases: { harbor: harbour } }
        channel: { type: string, enum: [website, expedia, airbnb, travel_agents] }
        open: { type: boolean }
    examples:
      - { text: close expedia for harbour, args: { hotel: harbour, channel: expedia, open: false } }
      - { text: open website sales at lakeside, args: { hotel: lakeside, channel: website, open: true } }
      - { text: stop selling old town on airbnb, args: { hotel: old_town, channel: airbnb, open: false } }
  - name: review_reply
    group: revenue
    effect: risky
    description: Post a public reply to a review
    input:
      type: object
      required: [url, reply]
      properties:
        url: { type: string, description: the review's address, format: uri }
        reply: { type: string, description: what to say }
    examples:
      - {
          text: "reply to https://example.com/r/1: thank you",
          args: { url: https://example.com/r/1, reply: thank you },
        }
      - {
          text: answer the review https://example.com/r/2 with "sorry about that",
          args: { url: https://example.com/r/2, reply: sorry about that },
        }
      - {
          text: respond to https://example.com/r/3 saying see you soon,
          args: { url: https://example.com/r/3, reply: see you soon },
        }
  - name: table_book
    group: restaurant
    effect: write
    description: Reserve a table in the restaurant
    input:
      type: object
      required: [name, people, time]
      properties:
        name: { type: string, description: whose table }
        people: { type: integer, description: how many people }
        time: { type: string, description: 24 hour time, pattern: "^\\d{2}:\\d{2}$" }
        date: { type: string, description: today if left out, format: date }
    examples:
      - { text: table for 2 at 19:00 for Miller, args: { name: Miller, people: 2, time: 19:00 } }
      - { text: "book dinner for Maria Lopez, 4 people, 8pm", args: { name: Maria Lopez, people: 4, time: 20:00 } }
      - {
          text: reserve a table for 6 on 2027-02-01 at 12:30 under Sato,
          args: { name: Sato, people: 6, time: 12:30, date: 2027-02-01 },
        }
  - name: dish_set
    group: restaurant
    effect: write
    description: Mark a dish as sold out or available
    input:
      type: object
      required: [dish, available]
      properties:
        dish: { type: string, description: the dish }
        available: { type: boolean }
    examples:
      - { text: the soup is sold out, args: { dish: soup, available: false } }
      - { text: put risotto back on the menu, args: { dish: risotto, available: true } }
      - { text: 86 the lamb shank, args: { dish: lamb shank, available: false } }
conversations:
  plain:
    - { say: can you pull up BK-40112, calls: [{ booking_get: { booking: BK-40112 } }] }
    - { say: how many nights is bk-41020?, calls: [{ booking_get: { booking: BK-41020 } }] }
    - { say: which room is Tobias Renner in?, calls: [{ guest_find: { name: ~renner } }] }
    - {
        say: "got a lady on the phone who lost her reference, surname is Okafor, can you find her",
        calls: [{ guest_find: { name: ~okafor } }],
      }
    - { say: who's coming in tomorrow at lakeside?, calls: [{ arrivals_list: { hotel: lakeside, date: "@1" } }] }
    - { say: harbor check-ins pls, calls: [{ arrivals_list: { hotel: harbour } }] }
    - {
        say: "Please book Clara Whitfield into a twin at Lakeside, arriving tomorrow for 3 nights",
        calls:
          [
            {
              booking_create: { guest: ~^Clara Whitfield$, hotel: lakeside, room_type: twin, arrival: "@1", nights: 3 },
            },
          ],
      }
    - {
        say: "walk-in at old town, needs a single for tonight, name is Deniz Kaya",
        calls:
          [{ booking_create: { guest: ~^Deniz Kaya$, hotel: old_town, room_type: single, arrival: "@0", nights: 1 } }],
      }
    - {
        say: "junior suite at harbour for Paolo Greco, 12 June 2027, two nights",
        calls:
          [
            {
              booking_create:
                { guest: ~^Paolo Greco$, hotel: harbour, room_type: junior suite, arrival: 2027-06-12, nights: 2 },
            },
          ],
      }
    - {
        say: "guest just rang to call off BK-41188, please cancel",
        calls: [{ booking_cancel: { booking: BK-41188, waive_fee: false } }],
      }
    - {
        say: "cancel BK-41203 free of charge, her flight got scrapped",
        calls: [{ booking_cancel: { booking: BK-41203, waive_fee: true } }],
      }
    - { say: "204 is complaining about street noise, move them to 236", calls: [{ room_move: { from: 204, to: 236 } }] }
    - { say: switch the couple over to 415 from 318 please, calls: [{ room_move: { from: 318, to: 415 } }] }
    - {
        say: "512 would like to check out two hours later, that's fine by me",
        calls: [{ late_checkout: { room: 512, hours: 2 } }],
      }
    - { say: late c/o 327 +3h, calls: [{ late_checkout: { room: 327, hours: 3 } }] }
    - { say: what's the balance on 318?, calls: [{ bill_get: { room: 318 } }] }
    - { say: 204 is at the desk and wants to see her charges so far, calls: [{ bill_get: { room: 204 } }] }
    - { say: minibar 416 €14.50, calls: [{ charge_add: { room: 416, item: minibar, amount: 14.5 } }] }
    - {
        say: "they brought a dog, put the 25 euro pet fee on room 233",
        calls: [{ charge_add: { room: 233, item: pet_fee, amount: 25 } }],
      }
    - { say: "bill 508 for the garage, 36 euros", calls: [{ charge_add: { room: 508, item: parking, amount: 36 } }] }
    - {
        say: "please refund €60 on BK-40377, they had no hot water all morning",
        calls: [{ guest_refund: { booking: BK-40377, amount: 60 } }],
      }
    - {
        say: "we took the deposit twice on BK-41020. 1,120 needs to go back to the guest",
        calls: [{ guest_refund: { booking: BK-41020, amount: 1120 } }],
      }
    - {
        say: "his company needs the invoice for BK-40377, can you mail it to travel@example.com",
        calls: [{ invoice_send: { booking: BK-40377, email: travel@example.com } }],
      }
    - {
        say: resend invocie BK-40112 to ines.c@example.com,
        calls: [{ invoice_send: { booking: BK-40112, email: ines.c@example.com } }],
      }
    - { say: is 215 clean yet? guest is waiting in the lobby, calls: [{ room_status: { room: 215 } }] }
    - { say: what's the situation with room 109, calls: [{ room_status: { room: 109 } }] }
    - { say: "finished 407, you can put it as clean", calls: [{ room_mark: { room: 407, state: clean } }] }
    - { say: "make 224 OOO, the carpet is soaked", calls: [{ room_mark: { room: 224, state: out_of_order } }] }
    - { say: flip 331 back to dirty please, calls: [{ room_mark: { room: 331, state: dirty } }] }
    - {
        say: "can you put Joana on 401, 403 and 407",
        calls: [{ cleaning_assign: { housekeeper: ~^Joana$, rooms: "~^401,403,407$" } }],
      }
    - { say: have Marek Dudek clean 215, calls: [{ cleaning_assign: { housekeeper: ~^Marek Dudek$, rooms: ~^215$ } }] }
    - { say: extra pillows for 322 please, calls: [{ amenity_send: { room: 322, items: ~^pillows$ } }] }
    - {
        say: could someone run an iron and fresh towels up to 514,
        calls: [{ amenity_send: { room: 514, items: "~^(iron,towels|towels,iron)$" } }],
      }
    - { say: family in 128 is asking for a baby cot, calls: [{ amenity_send: { room: 128, items: ~^baby cot$ } }] }
    - {
        say: "aircon in 305 is rattling, can you log it for maintenance",
        calls: [{ repair_report: { room: 305, problem: ~rattl } }],
      }
    - {
        say: URGENT toilet overflowing in 118,
        calls: [{ repair_report: { room: 118, problem: ~toilet.*overflow|overflow.*toilet, urgency: urgent } }],
      }
    - {
        say: "low priority repair for 426: wardrobe hinge is loose",
        calls: [{ repair_report: { room: 426, problem: ~hinge, urgency: low } }],
      }
    - { say: what's still outstanding for maintenance at old town?, calls: [{ repair_list: { hotel: old_town } }] }
    - { say: give me the whole repairs list, calls: [{ repair_list: {} }] }
    - { say: "swapped the battery in the safe, MT-86 can be closed", calls: [{ repair_close: { id: MT-86 } }] }
    - {
        say: do we have a family room left at lakeside tomorrow?,
        calls: [{ availability_get: { hotel: lakeside, room_type: family, date: "@1" } }],
      }
    - {
        say: how much is a junior suite at the harbour tonight,
        calls: [{ availability_get: { hotel: harbour, room_type: junior suite } }],
      }
    - { say: old town availabilty for 2027-04-17, calls: [{ availability_get: { hotel: old_town, date: 2027-04-17 } }] }
    - {
        say: "drop lakeside twins to 109 for tomorrow, we're half empty",
        calls: [{ rate_set: { hotel: lakeside, room_type: twin, date: "@1", price: 109 } }],
      }
    - {
        say: raise the Old Town double from 135 to 210 for 31 December 2027,
        calls: [{ rate_set: { hotel: old_town, room_type: double, date: 2027-12-31, price: 210 } }],
      }
    - {
        say: "we're nearly full at lakeside, turn off expedia",
        calls: [{ channel_set: { hotel: lakeside, channel: expedia, open: false } }],
      }
    - {
        say: reopen harbour to travel agents,
        calls: [{ channel_set: { hotel: harbour, channel: travel_agents, open: true } }],
      }
    - {
        say: 'post this under https://reviews.example.com/harbour/8841 "So glad you enjoyed the breakfast, come back soon!"',
        calls:
          [
            {
              review_reply:
                { url: https://reviews.example.com/harbour/8841, reply: ~^.?So glad you enjoyed the breakfast },
            },
          ],
      }
    - {
        say: "can we get a table tonight at 7:30pm for four, name Lindqvist",
        calls: [{ table_book: { name: ~Lindqvist, people: 4, time: 19:30 } }],
      }
    - {
        say: "lunch reservation tomorrow 13:00, Hana Novak, 8 pax",
        calls: [{ table_book: { name: ~Novak, people: 8, time: 13:00, date: "@1" } }],
      }
    - { say: kitchen's run out of sea bass, calls: [{ dish_set: { dish: ~^(the )?sea bass$, available: false } }] }
    - { say: lemon tart is available again, calls: [{ dish_set: { dish: ~^lemon tart$, available: true } }] }
    - { say: "Zimmer 312 ist fertig, bitte auf sauber setzen", calls: [{ room_mark: { room: 312, state: clean } }] }
    - { say: 帮我查一下订单 BK-40377, calls: [{ booking_get: { booking: BK-40377 } }] }
    - {
        say: Hi! Could you add 32 for laundry to Room 204? Thanks :),
        calls: [{ charge_add: { room: 204, item: laundry, amount: 32 } }],
      }
  followup:
    - { say: [is room 215 ready to go?, and 407?], calls: [{ room_status: { room: 407 } }] }
    - {
        say: [anything free at harbour tomorrow?, how about lakeside],
        calls: [{ availability_get: { hotel: lakeside, date: "@1" } }],
      }
    - {
        say: [open up BK-41020 for me, "yep that's the one, cancel it"],
        calls: [{ booking_cancel: { booking: BK-41020 } }],
      }
    - {
        say: [show me booking BK-40377, send the invoice to accounts@example.com],
        calls: [{ invoice_send: { booking: BK-40377, email: accounts@example.com } }],
      }
    - {
        say: [can I see 318's bill, add 55 for the spa to that],
        calls: [{ charge_add: { room: 318, item: spa, amount: 55 } }],
      }
    - {
        say: [what state is 407 in, ok get Joana to clean it],
        calls: [{ cleaning_assign: { housekeeper: ~^Joana$, rooms: ~^407$ } }],
      }
    - { say: [236 needs a late checkout, 2 hours], calls: [{ late_checkout: { room: 236, hours: 2 } }] }
    - {
        say: [shut the airbnb channel, for old town],
        calls: [{ channel_set: { hotel: old_town, channel: airbnb, open: false } }],
      }
    - {
        say: [I need to refund BK-40112, make it 45 euros],
        calls: [{ guest_refund: { booking: BK-40112, amount: 45 } }],
      }
    - {
        say: [move the guest out of 204, "actually first, who's arriving at harbour today?"],
        calls: [{ arrivals_list: { hotel: harbour } }],
      }
  several:
    - {
        say: mark 301 and 303 as inspected,
        calls: [{ room_mark: { room: 301, state: inspected } }, { room_mark: { room: 303, state: inspected } }],
      }
    - {
        say: "close out MT-90 and MT-93, both sorted",
        calls: [{ repair_close: { id: MT-90 } }, { repair_close: { id: MT-93 } }],
      }
    - {
        say: move 226 to 240 and set 226 out of order,
        calls: [{ room_move: { from: 226, to: 240 } }, { room_mark: { room: 226, state: out_of_order } }],
      }
    - {
        say: tomorrow's arrivals for harbour and old town please,
        calls: [{ arrivals_list: { hotel: harbour, date: "@1" } }, { arrivals_list: { hotel: old_town, date: "@1" } }],
      }
    - {
        say: "send a bathrobe to 512, and give them a 1 hour late checkout too",
        calls: [{ amenity_send: { room: 512, items: ~^bathrobe$ } }, { late_checkout: { room: 512, hours: 1 } }],
      }
    - {
        say: charge room 419 for parking 18 and minibar 9.50,
        calls:
          [
            { charge_add: { room: 419, item: parking, amount: 18 } },
            { charge_add: { room: 419, item: minibar, amount: 9.5 } },
          ],
      }
    - {
        say: is 215 ready? also what repairs are open at lakeside,
        calls: [{ room_status: { room: 215 } }, { repair_list: { hotel: lakeside } }],
      }
  vague:
    - { say: cancel the booking please }
    - { say: "318 wants a different room, can you move them" }
    - { say: put the minibar on 204's bill }
    - { say: bump the harbour doubles up a bit for tomorrow }
    - { say: book a table for Lindqvist }
    - { say: can you email out the invoice for BK-41188 }
    - { say: need some towels sent up }
  restraint:
    - { say: morning all }
    - { say: "perfect, thank you!" }
    - { say: "that's me done for the night, see you tomorrow" }
    - { say: "please don't cancel BK-41020, she's coming after all" }
    - { say: "I took the towels up to 322 myself, no need to send anyone" }
    - { say: would the guest get charged if we cancelled BK-41188? }
    - { say: who closed expedia for lakeside last week? }
    - { say: "we might move 204 to 236 later, waiting to hear back from them" }
    - { say: fyi night shift already refunded the 60 on BK-40377 }
    - { say: "hold off on marking 407 clean, I want to look at it first" }
    - { say: why was 416 charged 14.50 for minibar? }
    - { say: call a taxi to the airport for 318 }
    - { say: can you swap my shift with Marek's }
    - { say: close expedia for the airport hotel }
